import { AGENT_CARD_PATH, type AgentCard } from '@a2a-js/sdk';
import {
  type Client,
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from '@a2a-js/sdk/client';
import * as z from 'zod';
import { messageOf, SSLConfigError, SynapseError } from '../../model/errors.js';
import { type Access, fetchWith } from './fetch.js';

export interface RemoteClient {
  client: Client;
  streams: boolean;
  /** The ids of its skills. */
  skills: string[];
}

const MOST_SKILLS = 100;

const cardShape = z.object({
  supportedInterfaces: z.array(z.object({ url: z.string(), protocolBinding: z.string() })),
  skills: z
    .array(
      z.object({
        id: z
          .string()
          .regex(/^\P{Cc}{1,200}$/u)
          .optional()
          .catch(undefined),
      }),
    )
    .catch([]),
});

/** Reads the agent's card, of A2A 1.0 or 0.3, and makes a client for the interface that it prefers. */
export async function connectRemote(access: Access): Promise<RemoteClient> {
  const options = { fetchImpl: fetchWith(access), legacyCompat: { enabled: true } };
  const { card, skills } = await readCard(access, options.fetchImpl);
  const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)];
  const factory = new ClientFactory({ transports, clientConfig: { polling: true } });
  const client = await factory.createFromAgentCard({ ...card, supportedInterfaces: usableInterfaces(card, access) });
  return { client, streams: card.capabilities?.streaming === true, skills };
}

async function readCard(
  { url, connectTimeout }: Access,
  call: typeof fetch,
): Promise<{ card: AgentCard; skills: string[] }> {
  const cardUrl = new URL(url);
  if (!cardUrl.pathname.endsWith('.json'))
    cardUrl.pathname = `${cardUrl.pathname.replace(/\/$/, '')}/${AGENT_CARD_PATH}`;
  const signal = AbortSignal.timeout(connectTimeout);
  const fetchImpl: typeof fetch = (input, init) => call(input, { ...init, signal });
  try {
    const card = await new DefaultAgentCardResolver({ fetchImpl, legacyCompat: { enabled: true } }).resolve(
      cardUrl.href,
      '',
    );
    const { data } = cardShape.safeParse(card);
    if (!data) throw new Error('it names no interface');
    return { card, skills: data.skills.flatMap(({ id }) => id ?? []).slice(0, MOST_SKILLS) };
  } catch (cause) {
    if (signal.aborted)
      throw new SynapseError('TIMEOUT', `${cardUrl.origin} did not answer within ${connectTimeout} ms.`);
    if (cause instanceof SynapseError) throw cause;
    throw new SynapseError('INVALID_CARD', `There is no A2A card at ${cardUrl}: ${messageOf(cause)}`, { cause });
  }
}

/** The card decides where calls go, but it cannot lead them to plain HTTP, nor lead the token to another server. */
function usableInterfaces(card: AgentCard, { url, token }: Access): AgentCard['supportedInterfaces'] {
  const { protocol, origin } = new URL(url);
  const spoken = card.supportedInterfaces.filter(
    (one) => /^(JSONRPC|HTTP\+JSON)$/i.test(one.protocolBinding) && /^https?:/i.test(one.url) && URL.canParse(one.url),
  );
  if (!spoken[0]) throw new SynapseError('INVALID_CARD', 'The card offers neither JSON-RPC nor REST over HTTP.');
  const secure = spoken.filter((one) => protocol === 'http:' || new URL(one.url).protocol === 'https:');
  if (!secure[0])
    throw new SSLConfigError(`The card came over HTTPS, but sends calls to ${spoken[0].url}, without TLS.`);
  const trusted = secure.filter((one) => !token || new URL(one.url).origin === origin);
  if (trusted[0]) return trusted;
  throw new SynapseError(
    'INVALID_CARD',
    `The card sends calls to ${secure[0].url}, and the token goes only to ${origin}. Add the agent by that server's address.`,
  );
}
