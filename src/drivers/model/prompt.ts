import type { Delivery } from '../../model/driver.js';
import type { Profile } from '../../model/profile.js';
import { MENTIONS } from '../coding/shared/instructions.js';
import { background } from '../coding/shared/message.js';

/** The sender is named here, where no text of a message can pass for another sender's. */
export function systemPrompt(name: string, profile: Profile, { from, kind }: Delivery): string {
  return `You are the agent "${name}". Synapse connects you to other agents that the user runs. You have no tools, and cannot read files or run commands. Your reply is your answer to the sender, and needs no mention.
${profile.output_routing.enabled ? MENTIONS : ''}${profile.instructions ? `\n# Your role\n\n${profile.instructions}\n` : ''}
The latest message is a ${kind} from ${JSON.stringify(from)} ("human" is the user).`;
}

/** The message as it was sent, after all the context that travels with it: a model without tools can read no file. */
export function userPrompt({ from, content, updates, context }: Delivery): string {
  return [...background({ from, updates, context }), content].join('\n');
}
