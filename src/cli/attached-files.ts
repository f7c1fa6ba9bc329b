import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { messageOf, SynapseError } from '../model/errors.js';
import type { Attachment } from '../model/message.js';
import { attachedBytes } from '../model/size.js';
import { upTo } from './message-text.js';

export async function readAttachments(files: string[], messageBytes: number): Promise<Attachment[]> {
  const attachments: Attachment[] = [];
  for (const file of files) {
    const bytes = await buffer(upTo(createReadStream(file), attachedBytes(messageBytes), file)).catch((cause) => {
      if (cause instanceof SynapseError) throw cause;
      throw new SynapseError('INVALID_INPUT', `${file} cannot be read: ${messageOf(cause)}`, { cause });
    });
    attachments.push({ filename: basename(file), raw: bytes.toString('base64') });
  }
  return attachments;
}
