import type { Access } from '../drivers/a2a/fetch.js';
import type { RemoteAddress } from '../model/remote.js';
import type { HostSpec } from './spec.js';

/** All that it takes to stand in for a remote agent. It reaches that process over a pipe, as `access` holds secrets. */
export interface RemoteSpec extends Pick<HostSpec, 'home' | 'cwd' | 'unit' | 'groups' | 'accept'> {
  name: string;
  remote: RemoteAddress;
  access: Access;
}
