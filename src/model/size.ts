import { SynapseError } from './errors.js';

export function tooLarge(what: string, limit: number): SynapseError {
  return new SynapseError(
    'TOO_LARGE',
    `${what} is larger than ${limit} bytes. Send the path of a file, or raise limits.message_bytes in config.yaml.`,
  );
}

/** The largest request that carries a text of this size: JSON may spell a byte with six, and other fields need room. */
export function requestBytes(textBytes: number): number {
  return 6 * textBytes + 65_536;
}

/** How much a message's files may hold together. As base64, that still fits a request. */
export function attachedBytes(messageBytes: number): number {
  return 4 * messageBytes;
}

export function checkMessageSize(content: string, limit: number): void {
  if (Buffer.byteLength(content) > limit) throw tooLarge('The message', limit);
}

/** Refuses JSON that is nested too deeply, before anything recursive meets it. */
export function checkDepth(value: unknown, limit: number, wrapping = 0): void {
  const visit = (one: unknown, room: number): void => {
    if (typeof one !== 'object' || one === null) return;
    if (room === 0) throw new SynapseError('TOO_DEEP', `The JSON is nested more than ${limit} deep.`);
    for (const inner of Object.values(one)) visit(inner, room - 1);
  };
  visit(value, limit + wrapping);
}

/** The longest start of the text that fits, with no character split. */
export function cutToBytes(text: string, limit: number): string {
  if (Buffer.byteLength(text) <= limit) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(limit)).read);
}
