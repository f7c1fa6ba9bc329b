import { runCommandLine } from './command-line.js';

// The reader of a pipe, such as `head`, may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => error.code === 'EPIPE' && process.exit());

void runCommandLine(process.argv.slice(2));
