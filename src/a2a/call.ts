import type { Call } from '../api/define.js';
import type { A2aAddressee } from './addressee.js';
import type { Version } from './protocol.js';
import type { Webhooks } from './push/webhooks.js';
import type { Updates } from './updates.js';

/** The parts of the A2A server that outlive a request. */
export interface Services extends Pick<Call, 'hub' | 'authenticator'> {
  updates: Updates;
  webhooks: Webhooks;
}

export interface A2aCall extends Call, Services {
  to: A2aAddressee;
  version: Version;
}
