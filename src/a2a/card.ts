import { type A2aAddressee, takesOnlyText } from './addressee.js';
import type { Version } from './protocol.js';

export interface CardOptions {
  /** The address that the card lies under. */
  base: string;
  needsToken: boolean;
  needsCertificate: boolean;
  version: Version;
}

type Scheme = { name: string } & Record<Version, object>;

const BEARER: Scheme = {
  name: 'bearer',
  '1.0': { httpAuthSecurityScheme: { scheme: 'Bearer' } },
  '0.3': { type: 'http', scheme: 'bearer' },
};
const CERTIFICATE: Scheme = { name: 'certificate', '1.0': { mtlsSecurityScheme: {} }, '0.3': { type: 'mutualTLS' } };

/**
 * Anyone may read a card, so it tells nothing about the machine. The one for 0.3 also lists the interfaces as 1.0 does,
 * for a client of 1.0 that asks without naming its version.
 */
export function cardOf(to: A2aAddressee, { base, needsToken, needsCertificate, version }: CardOptions): object {
  const profiles = [...new Set(to.agents.map(({ traits }) => traits.profile))];
  const capabilities = [...new Set(to.agents.flatMap(({ traits }) => traits.capabilities))];
  const description = to.isSet
    ? `The team ${to.name} (${profiles.join(', ')}), served by Synapse. One of its members answers.`
    : `The agent ${to.name} (${profiles[0]}), served by Synapse.`;
  const skill = (id: string, text: string): object => ({ id, name: id, description: text, tags: [id] });
  const bindings = [
    { url: `${base}/a2a`, transport: 'JSONRPC' },
    { url: `${base}/a2a/rest`, transport: 'HTTP+JSON' },
  ];
  const card = {
    name: to.name,
    description,
    version: SYNAPSE_VERSION,
    supportedInterfaces: ['1.0', '0.3'].flatMap((protocolVersion) =>
      bindings.map(({ url, transport }) => ({ url, protocolBinding: transport, protocolVersion })),
    ),
    capabilities: { streaming: true, pushNotifications: true },
    defaultInputModes: takesOnlyText(to) ? ['text/plain'] : ['text/plain', 'application/json', '*/*'],
    defaultOutputModes: ['text/plain', 'application/json'],
    skills:
      capabilities.length > 0
        ? capabilities.map((one) => skill(one, `${to.name} takes ${one} tasks.`))
        : [skill('ask', `Send ${to.name} a message, and get its answer.`)],
  };

  const schemes = [...(needsToken ? [BEARER] : []), ...(needsCertificate ? [CERTIFICATE] : [])];
  const each = (value: (scheme: Scheme) => object): object =>
    Object.fromEntries(schemes.map((scheme) => [scheme.name, value(scheme)]));
  const secured = schemes.length > 0 && { securitySchemes: each((scheme) => scheme[version]) };
  if (version === '1.0')
    return { ...card, ...(secured && { ...secured, securityRequirements: [{ schemes: each(() => ({ list: [] })) }] }) };
  return {
    ...card,
    ...(secured && { ...secured, security: [each(() => [])] }),
    protocolVersion: '0.3.0',
    url: bindings[0]?.url,
    preferredTransport: bindings[0]?.transport,
    additionalInterfaces: bindings,
  };
}
