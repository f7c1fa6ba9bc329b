import type { Command } from 'commander';
import { connectHere } from '../connection.js';
import { messageText } from '../message-text.js';
import { type JsonFlag, show, withJson } from '../output.js';

export function define(command: Command): void {
  withJson(command)
    .description('answer a message to human, an escalation, or an agent’s question')
    .argument('<id>', 'the task or question, as `synapse list` shows it')
    .argument('[text...]', 'the answer, or - to read standard input')
    .option('--file <file>', 'read the answer from a file')
    .action(async (id: string, words: string[], flags: JsonFlag & { file?: string }) => {
      const hub = connectHere();
      const text = await messageText(words, flags.file, (await hub.hello()).messageBytes);
      const asker = (await hub.call('overview', {})).agents.find(({ prompt }) => prompt?.id === id);
      if (!asker) return show(flags, await hub.call('reply', { id, text }), (task) => `Answered task ${task.id}.`);
      show(
        flags,
        await hub.call('answerQuestion', { agent: asker.id, prompt: id, text }),
        () => `Answered ${asker.name}.`,
      );
    });
}
