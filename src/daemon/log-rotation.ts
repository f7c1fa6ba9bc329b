import { appendFileSync, closeSync, existsSync, ftruncateSync, openSync, readSync } from 'node:fs';
import { copyFile, readdir, rename, stat } from 'node:fs/promises';
import { join } from 'node:path';

const LOG_BYTES = 10 * 1024 * 1024;
const OLD_LOGS = 3;
const LOOK_EVERY_MS = 60_000;
const PIECE_BYTES = 64 * 1024;

/** Rotates each full log in the folder, now and from time to time. Only the hub does, so no two do it at once. */
export async function keepLogsSmall(
  folder: string,
  failed: (error: unknown) => void,
  closed: AbortSignal,
): Promise<void> {
  if (closed.aborted) return;
  for (const name of (await readdir(folder).catch(failed)) ?? [])
    if (name.endsWith('.log')) await rotateIfFull(join(folder, name)).catch(failed);
  setTimeout(keepLogsSmall, LOOK_EVERY_MS, folder, failed, closed).unref();
}

// A log is the open stderr of many processes, which would follow it through a rename. So it is copied and emptied.
async function rotateIfFull(log: string): Promise<void> {
  if ((await stat(log)).size < LOG_BYTES) return;
  // Under another name first, so that a full disk does not cost an old log at each try.
  const copy = `${log}.new`;
  await copyFile(log, copy);
  moveRest(log, (await stat(copy)).size, copy);
  for (let age = OLD_LOGS - 1; age > 0; age--)
    if (existsSync(`${log}.${age}`)) await rename(`${log}.${age}`, `${log}.${age + 1}`);
  await rename(copy, `${log}.1`);
}

/** Takes what was written during the copy, and empties the log in the system call after the last read. */
function moveRest(log: string, copied: number, copy: string): void {
  const file = openSync(log, 'r+');
  const piece = Buffer.alloc(PIECE_BYTES);
  try {
    for (let at = copied; ; ) {
      const length = readSync(file, piece, 0, PIECE_BYTES, at);
      if (length === 0) break;
      appendFileSync(copy, piece.subarray(0, length));
      at += length;
    }
    ftruncateSync(file);
  } finally {
    closeSync(file);
  }
}
