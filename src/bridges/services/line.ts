import { setTimeout as delay } from 'node:timers/promises';
import { hasCode, SynapseError } from '../../model/errors.js';
import { sha256 } from '../../system/home.js';
import { codeOfStatus, readBaseUrl, readKey, reasonOf, type Variables } from '../../system/service-access.js';
import { invalid, quotable } from './failure.js';

/** LINE counts UTF-16 code units, as `length` does. */
export const TEXT_LENGTH = 5000;
const TEXTS_PER_PUSH = 5;
const ANSWER_MS = 15_000;
const PAUSES_MS = [250, 1000];

/** The failures after which LINE asks for the same push again, under the same retry key. */
export const PASSING_FAULTS = ['NETWORK_ERROR', 'TIMEOUT'];

interface Channel {
  token: string;
  baseURL: string | undefined;
  to: string;
}

/** Pushes a text and returns a one-line receipt. LINE drops a repeat with the same `retryKey` for 24 hours. */
export async function sendLine(
  { message, to }: { message?: unknown; to?: unknown },
  { retryKey, env }: { retryKey: string; env: Variables },
): Promise<string> {
  if (typeof message !== 'string' || !message.trim()) throw invalid('SEND_LINE needs "message", the text to push.');
  const texts = splitText(message, TEXTS_PER_PUSH + 1);
  if (texts.length > TEXTS_PER_PUSH)
    throw new SynapseError(
      'TOO_LARGE',
      `LINE takes ${TEXTS_PER_PUSH} texts of ${TEXT_LENGTH} characters at once, and "message" has ${message.length}. Nothing was sent.`,
    );
  const channel = channelOf(env, to);
  // With the content in it, a key that is used again for another message cannot swallow that one.
  const uuid = uuidOf(JSON.stringify([retryKey, channel.to, message]));
  for (let attempt = 0; ; attempt++) {
    try {
      const earlier = (await push(channel, texts, uuid)) === 'repeat';
      return earlier ? `LINE had already accepted this message for ${channel.to}.` : `Sent to ${channel.to} on LINE.`;
    } catch (error) {
      if (attempt === PAUSES_MS.length || !hasCode(error, ...PASSING_FAULTS)) throw error;
      await delay(PAUSES_MS[attempt]);
    }
  }
}

/** Throws when the token or the recipient is missing. */
export function channelOf(env: Variables, given?: unknown): Channel {
  const token = readKey(env, 'LINE_CHANNEL_ACCESS_TOKEN');
  if (!token)
    throw new SynapseError('INVALID_SETTING', 'LINE_CHANNEL_ACCESS_TOKEN is not set. Start the bridge with it.');
  const named = typeof given === 'string' ? given.trim() : (given ?? '');
  const to = named === '' ? env.LINE_TO?.trim() : named;
  if (to === undefined || to === '')
    throw invalid('The LINE message has no recipient. Give "to", or start the bridge with LINE_TO.');
  if (typeof to !== 'string' || !/^[\w-]{1,100}$/.test(to))
    throw invalid(`${named === '' ? 'LINE_TO' : '"to"'} must be the id of one LINE user, group or room.`);
  return { token, to, baseURL: readBaseUrl(env.LINE_BASE_URL, 'LINE_BASE_URL') };
}

/** The first `most` pieces that fit. No surrogate pair is split, and a piece with nothing to see is left out. */
export function splitText(text: string, most: number, length = TEXT_LENGTH): string[] {
  const pieces: string[] = [];
  for (const [piece] of text.matchAll(new RegExp(`[^]{1,${length}}(?!(?<=[\\ud800-\\udbff])[\\udc00-\\udfff])`, 'g'))) {
    if (piece.trim() && pieces.push(piece) === most) break;
  }
  return pieces;
}

async function push({ token, baseURL, to }: Channel, texts: string[], uuid: string): Promise<'new' | 'repeat'> {
  const { HTTPFetchError, messagingApi } = await import('@line/bot-sdk');
  const client = new messagingApi.MessagingApiClient({ channelAccessToken: token, baseURL });
  const messages = texts.map((text) => ({ type: 'text' as const, text }));
  // The client takes neither a time limit nor a signal.
  const late = delay(ANSWER_MS, 'late' as const, { ref: false });
  try {
    if ((await Promise.race([client.pushMessage({ to, messages }, uuid), late])) !== 'late') return 'new';
  } catch (error) {
    if (!(error instanceof HTTPFetchError))
      throw new SynapseError('NETWORK_ERROR', `LINE cannot be reached: ${quotable(reasonOf(error), token)}`);
    const { status, headers, body } = error;
    if (status === 409 && headers.has('x-line-accepted-request-id')) return 'repeat';
    const hint = status === 401 ? ' Check LINE_CHANNEL_ACCESS_TOKEN.' : '';
    throw new SynapseError(codeOfStatus(status), `LINE answered HTTP ${status}.${hint} ${quotable(body, token)}`);
  }
  throw new SynapseError('TIMEOUT', `LINE did not answer within ${ANSWER_MS / 1000} s. The message may have gone out.`);
}

/** The same UUID, in the form of version 4, for the same text. */
function uuidOf(text: string): string {
  return sha256(text).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}
