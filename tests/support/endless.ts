import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';

let made = 0;

/** A shell command that never ends, with a child in the background. Both hold a FIFO open, which tells when they die. */
export function endless(folder: string) {
  const fifo = join(folder, `fifo-${made++}`);
  execFileSync('mkfifo', [fifo]);
  const reader = createReadStream(fifo);
  return {
    command: `exec 7>${fifo}; sleep 600 & echo started >&7; wait`,
    started: once(reader, 'data'),
    gone: once(reader, 'end'),
  };
}
