import { CommanderError } from 'commander';
import { toErrorBody } from '../model/errors.js';
import { printErr } from './output.js';
import { isProfileWord, programFor, WRAP } from './program.js';

/** These exit with 2, as wrong use or bad input. Every other failure exits with 1. */
const BAD_INPUT =
  /^(INVALID_|UNKNOWN_PROFILE|NOT_FOUND|NAME_TAKEN|PORT_TAKEN|TOO_|MISSING_PROGRAM|NO_TERMINAL|CONFLICT|FORBIDDEN|SSL_CONFIG)/;

async function main(words: string[]): Promise<void> {
  const [first = ''] = words;
  await (await programFor(first)).parseAsync(isProfileWord(first) ? [WRAP, ...words] : words, { from: 'user' });
}

// The reader of a pipe, such as `head`, may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => error.code === 'EPIPE' && process.exit());

main(process.argv.slice(2)).catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  const { code, message } = toErrorBody(error);
  printErr(`synapse: ${code}: ${message}`);
  process.exitCode = BAD_INPUT.test(code) ? 2 : 1;
});
