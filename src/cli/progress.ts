import { followEvents, lastEvent } from '../client/events.js';
import { type Agent, HUMAN } from '../model/agent.js';
import { isFinished, type Task } from '../model/task.js';
import { connectHere } from './connection.js';
import { printErr } from './output.js';
import { promptText, quotedPrompt } from './prompt-text.js';

// A quick answer needs no commentary.
const SILENT_MS = 400;

/** Waits for the answer, and meanwhile says on stderr what the tasks are waiting for. */
export async function withProgress<T>(answer: Promise<T>, tasks: { message: string } | { id: string }): Promise<T> {
  const hub = connectHere();
  const said = new Map<string, string>();
  const recipients = new Set<string | null>();
  const look = async (): Promise<void> => {
    const { agents } = await hub.call('overview', {}, true);
    const current =
      'id' in tasks ? [await hub.call('task', tasks, true)] : (await hub.call('tasks', tasks, true)).tasks;
    for (const task of current.filter(({ state }) => !isFinished(state))) {
      const line = waitOf(
        task,
        agents.find(({ id }) => id === task.agentId),
      );
      recipients.add(task.agentId);
      if (said.get(task.id) !== line) printErr(line);
      said.set(task.id, line);
    }
  };
  const follow = async (): Promise<void> => {
    const after = await lastEvent(hub);
    await look();
    for await (const { task, agent } of followEvents(hub, after)) {
      if (task ? said.has(task.id) : agent && recipients.has(agent.id)) await look();
    }
  };
  const timer = setTimeout(() => follow().catch(() => {}), SILENT_MS);
  try {
    return await answer;
  } finally {
    clearTimeout(timer);
    await hub.close();
  }
}

function waitOf({ to, id, state, question, warnings }: Task, agent: Agent | undefined): string {
  if (to === HUMAN) return `${to}: waiting for \`synapse reply ${id} <text>\``;
  if (state === 'input-required' && agent?.waitingFor?.includes(id)) {
    return `${to}: asks (\`synapse reply ${id} <text>\`):\n${quotedPrompt(question ?? '')}`;
  }
  if (state === 'input-required' && agent?.prompt) return promptText(agent, agent.prompt);
  if (state === 'input-required') return `${to}: needs a person in its terminal:\n${quotedPrompt(question ?? '')}`;
  const warning = warnings.at(-1);
  if (state === 'working')
    return `${to}: working on task ${id}${warning ? ` (${warning.code}: ${warning.message})` : ''}`;
  if (agent?.taskId === id) return `${to}: typing task ${id}`;
  return `${to}: task ${id} is queued, waiting for ${agent?.waitingFor ?? 'the turn under way to end'}`;
}
