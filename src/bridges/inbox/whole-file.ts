import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync } from 'node:fs';
import { hasCode, messageOf, SynapseError } from '../../model/errors.js';
import { tooLarge } from '../../model/size.js';
import { parseFields, type RequestFields } from '../request.js';
import { invalid } from '../services/failure.js';

const QUIET_MS = 5000;

/** A file as it stood at one look. `version` changes when it is written to. */
export interface Reading {
  version: string;
  content: RequestFields | SynapseError;
}

/**
 * Reads a file once it is whole JSON, or has been quiet for five seconds without becoming so. Undefined when the file
 * has gone. `changed` resolves when the file may have changed, or after that many milliseconds. A file that is
 * still as an `earlier` reading found it gives that reading at once.
 */
export async function readWhole(
  path: string,
  limit: number,
  changed: (ms: number) => Promise<unknown>,
  earlier?: Reading,
): Promise<Reading | undefined> {
  let last = earlier;
  let deadline = 0;
  for (;;) {
    const now = look(path, limit, last);
    if (!now || !hasCode(now.content, 'INVALID_JSON')) return now;
    if (now !== last) deadline = performance.now() + QUIET_MS;
    last = now;
    if (performance.now() >= deadline) return now;
    await changed(deadline - performance.now());
  }
}

function look(path: string, limit: number, last: Reading | undefined): Reading | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const version = `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
  if (version === last?.version) return last;
  try {
    return { version, content: parseFields(readPlainFile(path, limit)) };
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    if (error instanceof SynapseError) return { version, content: error };
    const fault = hasCode(error, 'ELOOP') ? 'it is a symbolic link. Put the file itself here' : messageOf(error);
    return { version, content: invalid(`The file cannot be read: ${fault}.`) };
  }
}

// A link could lead out of the folder, and a pipe would never end.
function readPlainFile(path: string, limit: number): Buffer {
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) throw invalid('This is not a plain file.');
    if (stats.size > limit) throw tooLarge('The file', limit);
    return readFileSync(file);
  } finally {
    closeSync(file);
  }
}
