import type { Command } from 'commander';
import { connectHere } from '../connection.js';
import { messageText } from '../message-text.js';
import { type JsonFlag, show, withJson } from '../output.js';

export function define(command: Command): void {
  withJson(command)
    .description('answer a message to human, an escalation, or a program agent’s question')
    .argument('<id>', 'the task, as `synapse list` shows it')
    .argument('[text...]', 'the answer, or - to read standard input')
    .option('--file <file>', 'read the answer from a file')
    .action(async (id: string, words: string[], flags: JsonFlag & { file?: string }) => {
      const hub = connectHere();
      const text = await messageText(words, flags.file, (await hub.hello()).messageBytes);
      show(flags, await hub.call('reply', { id, text }), () => `Answered task ${id}.`);
    });
}
