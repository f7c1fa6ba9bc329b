import type { Agent, Prompt } from '../model/agent.js';
import { visible } from '../model/visible.js';

/** The whole prompt, set off so that no line of it can pass for ours. */
export function quotedPrompt(text: string): string {
  return visible(text).replace(/^/gm, '  │ ');
}

/** What an agent asks, and the commands that answer just that. The agent's id also works in another project. */
export function promptText({ id: agent, name }: Agent, { id, kind, text }: Prompt): string {
  const head =
    kind === 'question'
      ? `asks (\`synapse reply ${id} <text>\`)`
      : `needs a person (\`synapse approve ${agent} ${id}\`, \`deny\` or \`attach\`)`;
  return `${name}: ${head}:\n${quotedPrompt(text)}`;
}
