import { lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';
import { SynapseError } from '../../model/errors.js';

// From IANA's registries of special-purpose addresses, with multicast and the reserved rest.
const SPECIAL = listOf([
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12', '192.0.0.0/24'],
  ...['192.0.2.0/24', '192.88.99.0/24', '192.168.0.0/16', '198.18.0.0/15', '198.51.100.0/24', '203.0.113.0/24'],
  ...['224.0.0.0/3', '2001::/23', '2001:db8::/32', '2002::/16', '3fff::/20'],
]);
// No other IPv6 address is public. A BlockList reads ::ffff:a.b.c.d as a.b.c.d.
const UNICAST = listOf(['0.0.0.0/0', '2000::/3']);

/** Keeps push notifications away from this machine and its network, except where `push_allow` says otherwise. */
export class PushGuard {
  readonly #names: string[];
  readonly #ranges: BlockList;

  constructor(allowed: string[]) {
    const isRange = (entry: string): boolean => /[/:]/.test(entry) || isIP(entry) !== 0;
    this.#names = allowed.filter((entry) => !isRange(entry)).map(plainHost);
    this.#ranges = listOf(allowed.filter(isRange));
  }

  permits(address: string): boolean {
    const family = familyOf(address);
    return this.#ranges.check(address, family) || (UNICAST.check(address, family) && !SPECIAL.check(address, family));
  }

  /** Refuses what shows in the URL itself. What a name stands for is judged by `lookup`, at each connection. */
  check(url: string): void {
    const host = plainHost(new URL(url).hostname);
    const address = host === 'localhost' && !this.#names.includes(host) ? '127.0.0.1' : host;
    if (isIP(address) && !this.permits(address)) throw refusal(host);
  }

  /** Gives a connection only addresses that it may reach, so a name cannot change between check and use. */
  readonly lookup: LookupFunction = (name, options, done) => {
    lookup(name, { ...options, all: true }, (error, found) => {
      if (error) return done(error, []);
      const usable = found.filter(({ address }) => this.#names.includes(plainHost(name)) || this.permits(address));
      const [first] = usable;
      if (!first) done(refusal(name), []);
      else done(null, options.all ? usable : first.address, first.family);
    });
  };
}

function refusal(host: string): SynapseError {
  return new SynapseError(
    'INVALID_INPUT',
    `Push notifications do not go to ${host}, which is not a public address. The hub's push_allow setting can allow it.`,
  );
}

function plainHost(host: string): string {
  return host.toLowerCase().replace(/^\[|\]$|\.$/g, '');
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return address.includes(':') ? 'ipv6' : 'ipv4';
}

function listOf(entries: string[]): BlockList {
  const list = new BlockList();
  for (const entry of entries) {
    const [, host = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(entry) ?? [];
    const address = plainHost(host);
    try {
      if (bits === undefined) list.addAddress(address, familyOf(address));
      else list.addSubnet(address, Number(bits), familyOf(address));
    } catch (cause) {
      const expected = 'a host name, an address or a range such as 10.0.0.0/8, with no scheme or port';
      throw new SynapseError('INVALID_SETTING', `push_allow in config.yaml: "${entry}" is not ${expected}.`, { cause });
    }
  }
  return list;
}
