import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { hasCode, messageOf, SynapseError } from '../model/errors.js';
import { tooLarge } from '../model/size.js';

/** The text of a message: the words given, a file, or for "-" the standard input. */
export async function messageText(words: string[], file: string | undefined, limit: number): Promise<string> {
  if (file !== undefined && words.length > 0)
    throw new SynapseError('INVALID_INPUT', 'Give the text or --file, not both.');
  if (file === undefined && words.length === 0) {
    throw new SynapseError('INVALID_INPUT', 'Give the text, "-" to read it from standard input, or --file.');
  }
  const source = file ?? (words.join(' ') === '-' ? '-' : undefined);
  if (source === undefined) return words.join(' ');

  const name = source === '-' ? 'The standard input' : source;
  try {
    const bytes = await buffer(upTo(source === '-' ? process.stdin : createReadStream(source), limit, name));
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch (cause) {
    if (cause instanceof SynapseError) throw cause;
    const problem = hasCode(cause, 'ERR_ENCODING_INVALID_ENCODED_DATA')
      ? 'is not UTF-8 text. Save it as UTF-8.'
      : `cannot be read: ${messageOf(cause)}`;
    throw new SynapseError('INVALID_INPUT', `${name} ${problem}`, { cause });
  }
}

export async function* upTo(chunks: AsyncIterable<Buffer>, limit: number, name: string): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > limit) throw tooLarge(name, limit);
    yield chunk;
  }
}
