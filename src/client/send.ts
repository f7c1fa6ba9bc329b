import type { Envelope, Receipt, RoutedMessage } from '../model/message.js';
import { attachedBytes, checkDepth, checkMessageSize, tooLarge } from '../model/size.js';
import type { OnBehalf } from '../protocol/rpc.js';
import { contentOf } from '../protocol/spellings.js';
import { newId } from '../system/ids.js';
import type { HubConnection } from './connection.js';

interface Sending {
  wait?: boolean;
  single?: boolean;
  onBehalf?: OnBehalf;
}

// Both give the message an id, so that it can be sent again after a hub's crash and still arrive once.

export async function route(
  connection: HubConnection,
  message: RoutedMessage,
  sending: Sending = {},
): Promise<Receipt> {
  const content = message && contentOf(message);
  if (typeof content === 'string') checkMessageSize(content, (await connection.hello()).messageBytes);
  if (Array.isArray(message?.attachments)) {
    const limit = attachedBytes((await connection.hello()).messageBytes);
    const bytes = message.attachments.reduce((sum, one) => sum + Buffer.byteLength(String(one?.raw), 'base64'), 0);
    if (bytes > limit) throw tooLarge('The sum of the files', limit);
  }
  return connection.call('route', { ...sending, message: { ...message, id: message?.id ?? newId() } });
}

export async function publish(connection: HubConnection, envelope: Envelope, sending: Sending = {}): Promise<Receipt> {
  const { messageBytes, jsonDepth } = await connection.hello();
  const payload = envelope?.payload;
  checkDepth(payload, jsonDepth);
  checkMessageSize(typeof payload === 'string' ? payload : (JSON.stringify(payload) ?? ''), messageBytes);
  return connection.call('publish', { ...sending, envelope: { ...envelope, id: envelope?.id ?? newId() } });
}
