// An A2A message as an agent gets it: as text, with its files on the disk.
import * as z from 'zod';
import { type KeptPart, withSavedFiles } from '../api/attachments.js';
import type { Hub } from '../hub/hub.js';
import { SynapseError } from '../model/errors.js';
import { partText } from '../model/part-text.js';
import { tooLarge } from '../model/size.js';
import type { A2aMessage } from './protocol.js';

export const keptMessage = z.object({
  messageId: z.string(),
  role: z.literal('ROLE_USER'),
  parts: z.array(z.looseObject({})) as z.ZodType<unknown> as z.ZodType<KeptPart[]>,
  metadata: z.record(z.string(), z.unknown()).optional(),
});

/** Saves the message's files and hands it on. They are removed again when `pass` refuses it. */
export async function passOn<T>(
  hub: Hub,
  message: A2aMessage,
  pass: (text: string, payload: object) => Promise<T>,
): Promise<T> {
  const limit = hub.limits.message_bytes;
  if (message.parts.every((part) => !('raw' in part) && !partText(part).trim()))
    throw new SynapseError('INVALID_INPUT', 'message.parts: the message is empty');
  const metadata = JSON.stringify([message, ...message.parts].map((one) => ('metadata' in one ? one.metadata : null)));
  if (Buffer.byteLength(metadata) > limit) throw tooLarge('The metadata', limit);
  return withSavedFiles(hub, { parts: message.parts }, (text, parts) => pass(text, { ...message, parts }));
}
