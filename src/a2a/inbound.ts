// An A2A message as an agent gets it: as text, with its files on the disk.
import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { Hub } from '../hub/hub.js';
import type { Part } from '../model/artifact.js';
import { SynapseError } from '../model/errors.js';
import { partText } from '../model/part-text.js';
import { checkMessageSize, cutToBytes, tooLarge } from '../model/size.js';
import { newId } from '../system/ids.js';
import type { A2aMessage } from './protocol.js';

/** In the stored message, a file's path stands in place of its bytes. */
type KeptPart = Part | { path: string; filename?: string; mediaType?: string };

export const keptMessage = z.object({
  messageId: z.string(),
  role: z.literal('ROLE_USER'),
  parts: z.array(z.looseObject({})) as z.ZodType<unknown> as z.ZodType<KeptPart[]>,
  metadata: z.record(z.string(), z.unknown()).optional(),
});

// As base64, this much still fits the limit of a request's body.
const FILE_BYTES_PER_MESSAGE_BYTE = 4;
const NAME_BYTES = 120;
const SWEEP_EVERY_MS = 3_600_000;

/** Saves the message's files and hands it on. They are removed again when `pass` refuses it. */
export async function passOn<T>(
  hub: Hub,
  message: A2aMessage,
  pass: (text: string, payload: object) => Promise<T>,
): Promise<T> {
  const limit = hub.limits.message_bytes;
  const folder = hub.home.file('files', newId());
  const files = new Map<string, Buffer>();
  const parts = message.parts.map((part, index): KeptPart => {
    if (!('raw' in part)) return part;
    const { raw, ...rest } = part;
    const path = join(folder, `${index + 1}-${safeName(part.filename)}`);
    files.set(path, Buffer.from(raw, 'base64'));
    return { ...rest, path };
  });
  const text = parts.map((part) => ('path' in part ? `Attached file: ${part.path}` : partText(part))).join('\n');
  if (!text.trim()) throw new SynapseError('INVALID_INPUT', 'message.parts: the message is empty');
  checkMessageSize(text, limit);
  const metadata = JSON.stringify([message, ...parts].map((one) => ('metadata' in one ? one.metadata : null)));
  if (Buffer.byteLength(metadata) > limit) throw tooLarge('The metadata', limit);
  const fileLimit = FILE_BYTES_PER_MESSAGE_BYTE * limit;
  if ([...files.values()].reduce((sum, { length }) => sum + length, 0) > fileLimit)
    throw tooLarge('The sum of the files', fileLimit);

  try {
    if (files.size > 0) await mkdir(folder, { recursive: true });
    for (const [path, bytes] of files) await writeFile(path, bytes, { flush: true });
    return await pass(text, { ...message, parts });
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    throw error;
  }
}

/** Removes saved files as they grow older than finished tasks do. */
export function sweepFiles(hub: Hub): void {
  const root = hub.home.file('files');
  const sweep = async (): Promise<void> => {
    for (const name of await readdir(root).catch(() => [])) {
      const folder = join(root, name);
      if ((await stat(folder)).mtimeMs < Date.now() - hub.limits.retention) await rm(folder, { recursive: true });
    }
  };
  const run = (): unknown => sweep().catch((err) => hub.log.error({ err }, 'old files could not be removed'));
  setInterval(run, SWEEP_EVERY_MS).unref();
  run();
}

/** The last step of a path, with nothing that a shell or a coding CLI would act on. A long one keeps its extension. */
function safeName(filename = ''): string {
  const name = (filename.split(/[/\\]/).at(-1) ?? '').replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '_');
  const extension = /\.\w{1,10}$/.exec(name)?.[0] ?? '';
  return cutToBytes(name.slice(0, name.length - extension.length), NAME_BYTES) + extension || 'file';
}
