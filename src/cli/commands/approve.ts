import type { Command } from 'commander';
import { connectHere } from '../connection.js';
import { type JsonFlag, show, withJson } from '../output.js';
import { quotedPrompt } from '../prompt-text.js';

/** Both `approve` and `deny`. */
export function define(command: Command): void {
  const allow = command.name() === 'approve';
  withJson(command)
    .description(`${allow ? 'allow' : 'refuse'} what an agent's permission prompt asks for`)
    .argument('<agent>')
    .argument('[prompt]', 'the id of the prompt that you saw; any other is left unanswered')
    .action(async (agent: string, seen: string | undefined, flags: JsonFlag) => {
      const hub = connectHere();
      const { prompt } = await hub.call('agent', { agent });
      show(flags, await hub.call('answer', { agent, allow, prompt: seen ?? prompt?.id }), ({ name }) =>
        [`${allow ? 'Approved' : 'Denied'} for ${name}.`, ...(prompt ? [quotedPrompt(prompt.text)] : [])].join('\n'),
      );
    });
}
