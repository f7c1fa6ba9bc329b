import { z } from 'zod';
import { nameKey } from '../model/agent.js';
import { DEFAULT_NATS, type NatsSettings } from '../model/config.js';
import { SynapseError } from '../model/errors.js';
import { NODE_NAME, NODE_NAME_HELP } from '../model/nodes.js';
import { splitTargets } from '../model/targets.js';
import { readHost } from '../system/addresses.js';
import { boolean, duration, filledText, integer } from './scalars.js';

export interface NatsServer {
  host: string;
  port: number;
  tls: boolean;
  user: string;
  password: string;
}

export interface Exposure {
  target: string;
  /** Null is every node. */
  to: string | null;
}

const DEFAULT_PORT = 4222;

const words = z.union([filledText.transform((one) => [one]), z.array(filledText)], {
  error: 'expected a text, or a list of them',
});

/** The `nats` keys of config.yaml. `path` reads the name of a file. */
export function natsSection(path: z.ZodType<string | null>): z.ZodType<Partial<NatsSettings>> {
  return z
    .strictObject({
      url: words,
      node: filledText,
      user: filledText,
      password_file: path,
      creds_file: path,
      ca_file: path,
      cert_file: path,
      key_file: path,
      plaintext: boolean,
      expose: words,
      allow_checks: words,
      checks_from: words,
      checks_cwd: path,
      heartbeat: duration.refine((ms) => ms >= 100 && ms <= 600_000, 'expected from 100ms to 10m'),
      replicas: integer(1, 5),
    } satisfies Record<keyof NatsSettings, z.ZodType>)
    .partial();
}

/** Null for a hub that joins no NATS. */
export function mergeNats(written: Partial<NatsSettings> = {}, flags: Partial<NatsSettings> = {}): NatsSettings | null {
  const settings = { ...DEFAULT_NATS, ...written, ...flags };
  if (settings.url.length === 0) {
    if (Object.keys({ ...written, ...flags }).length === 0) return null;
    throw invalid('A node needs the URL of its NATS server. Give it with --nats, or as nats.url in config.yaml.');
  }
  if (settings.node === '') throw invalid('A hub on NATS needs a name. Give it with --node, or as nats.node.');
  readServers(settings.url);
  readExposures(settings.expose);
  return { ...settings, node: readNode(settings.node), checks_from: settings.checks_from?.map(readNode) ?? null };
}

function readNode(text: string): string {
  const name = nameKey(text.trim());
  if (!NODE_NAME.test(name)) throw invalid(`"${text}" cannot name a node. Use ${NODE_NAME_HELP}.`);
  return name;
}

/** An error never repeats the URL, which may hold a password. */
export function readServers(urls: string[]): NatsServer[] {
  return urls
    .flatMap((text) => text.split(/,\s*(?=\w+:\/\/)|,(?![^,]*@)/))
    .map((text) => {
      const written = text.includes('://') ? text.trim() : `nats://${text.trim()}`;
      const url = URL.canParse(written) ? new URL(written) : undefined;
      const host = url && readHost(url.hostname);
      const wellFormed =
        url && /^(nats|tls):$/.test(url.protocol) && /^\/?$/.test(url.pathname + url.search + url.hash);
      if (!url || !host || !wellFormed || /%(?![\da-f]{2})/i.test(written)) {
        throw invalid(
          'The NATS URL is malformed. Write nats://HOST:PORT or tls://HOST:PORT, with commas between servers. ' +
            'In a password, write / # ? % and a comma as %2F %23 %3F %25 %2C.',
        );
      }
      return {
        host,
        port: Number(url.port || DEFAULT_PORT),
        tls: url.protocol === 'tls:',
        user: decodeURIComponent(url.username),
        password: decodeURIComponent(url.password),
      };
    });
}

/** Reads `<target>` and `<target>@<node>`. */
export function readExposures(expose: string[]): Exposure[] {
  return splitTargets(expose).map((word) => {
    const [target = '', to, ...more] = word.split(/[@＠]/);
    if (more.length > 0 || /[/:\s]/.test(target))
      throw invalid(`Cannot expose "${word}". Write a name, unit or group of this hub, and after an @ the node.`);
    return { target, to: to === undefined ? null : readNode(to) };
  });
}

function invalid(message: string): SynapseError {
  return new SynapseError('INVALID_SETTING', message);
}
