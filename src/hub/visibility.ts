import type { Agent } from '../core/agent.js';
import type { Task } from '../core/task.js';
import { type TaskRecord, toTask } from '../store/records.js';
import type { Member } from './member.js';
import { isRemote } from './remote-origin.js';
import type { Sender } from './sender.js';

// All that is local sees everything. The holder of a token sees its own tasks, and nothing about the machine.

export function maySee(sender: Sender, task: TaskRecord): boolean {
  return !sender.token || task.authority === sender.authority;
}

export function taskFor(sender: Sender, record: TaskRecord): Task {
  return withheld(sender, toTask(record));
}

/** A turn that the person added to may answer what only they should hear. */
export function withheld({ token, authority }: Pick<Sender, 'token' | 'authority'>, task: Task): Task {
  const shared = (token || isRemote(authority)) && task.warnings.some(({ code }) => code === 'SHARED_TURN');
  if (!shared) return task;
  const error = task.error && {
    code: task.error.code,
    message: 'Withheld.',
    data: { original_output: '', severity: 'error' as const },
  };
  const verification = task.verification && {
    verdict: task.verification.verdict,
    source: task.verification.source,
    status: null,
    data: null,
    layers: task.verification.layers.map(({ name, ok }) => ({ name, ok })),
  };
  return { ...task, reply: null, result: null, error, verification };
}

export function agentFor(sender: Sender, member: Member): Agent {
  const hidden = sender.token && { project: null, cwd: '', pid: null, hostPid: null, taskId: null };
  return { ...member.view(), ...hidden };
}
