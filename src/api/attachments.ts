// The files that come with a message. They are saved in the home, and the message names them.
import { createHash } from 'node:crypto';
import { constants } from 'node:fs';
import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Hub } from '../hub/hub.js';
import type { Part } from '../model/artifact.js';
import { partText } from '../model/part-text.js';
import { attachedBytes, checkMessageSize, cutToBytes, tooLarge } from '../model/size.js';
import { newId } from '../system/ids.js';

/** In the stored message, a file's path stands in place of its bytes. */
export type KeptPart = Part | { path: string; filename?: string; mediaType?: string };

const NAME_BYTES = 120;
const SWEEP_EVERY_MS = 3_600_000;

/**
 * Saves the files among the parts, and passes the message on as text. They are removed again when `pass` refuses it.
 * The same files under the same `key` get the same paths, so that a message that is sent again is the same message.
 */
export async function withSavedFiles<T>(
  hub: Hub,
  { parts: given, key }: { parts: Part[]; key?: string },
  pass: (text: string, parts: KeptPart[]) => Promise<T>,
): Promise<T> {
  const limit = hub.limits.message_bytes;
  const name = key
    ? createHash('sha256')
        .update(JSON.stringify([key, given]))
        .digest('hex')
        .slice(0, 20)
    : newId();
  const folder = hub.home.file('files', name);
  const files = new Map<string, Buffer>();
  const parts = given.map((part, index): KeptPart => {
    if (!('raw' in part)) return part;
    const { raw, ...rest } = part;
    const path = join(folder, `${index + 1}-${safeName(part.filename)}`);
    files.set(path, Buffer.from(raw, 'base64'));
    return { ...rest, path };
  });
  const text = parts.map((part) => ('path' in part ? `Attached file: ${part.path}` : partText(part))).join('\n');
  checkMessageSize(text, limit);
  if ([...files.values()].reduce((sum, { length }) => sum + length, 0) > attachedBytes(limit))
    throw tooLarge('The sum of the files', attachedBytes(limit));

  const isNew = files.size > 0 && (await mkdir(folder, { recursive: true })) !== undefined;
  try {
    for (const [path, bytes] of files) {
      // The agent may be reading what an earlier send has saved, so no file is ever cut short.
      await writeFile(path, bytes, { flush: true, flag: constants.O_WRONLY | constants.O_CREAT });
    }
    return await pass(text, parts);
  } catch (error) {
    if (isNew) await rm(folder, { recursive: true, force: true });
    throw error;
  }
}

/** Removes saved files as they grow older than ended tasks do. Those of a task that may yet be delivered stay. */
export function keepSweepingFiles({ home, store, limits, log }: Hub, closed: AbortSignal): void {
  const root = home.file('files');
  const sweep = async (): Promise<void> => {
    const folders = (await readdir(root).catch(() => [])).map((name) => join(root, name));
    if (folders.length === 0 || closed.aborted) return;
    const inUse = new Set((await store.read(() => store.threads.filesInUse())).map(dirname));
    for (const folder of folders.filter((one) => !inUse.has(one)))
      if ((await stat(folder)).mtimeMs < Date.now() - limits.retention) await rm(folder, { recursive: true });
  };
  const run = (): unknown => sweep().catch((err) => log.error({ err }, 'old files could not be removed'));
  const timer = setInterval(run, SWEEP_EVERY_MS).unref();
  closed.addEventListener('abort', () => clearInterval(timer));
  run();
}

/** The last step of a path, with nothing that a shell or a coding CLI would act on. A long one keeps its extension. */
function safeName(filename = ''): string {
  const name = (filename.split(/[/\\]/).at(-1) ?? '').replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '_');
  const extension = /\.\w{1,10}$/.exec(name)?.[0] ?? '';
  return cutToBytes(name.slice(0, name.length - extension.length), NAME_BYTES) + extension || 'file';
}
