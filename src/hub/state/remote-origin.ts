// The authority of another node's speaker is `node:<node>/<name>`. Only the node is authenticated, so the origin of a
// thread that came over NATS also lists a speaker of each node that passed it on: each could have made up the rest.
import { splitNode } from '../../model/nodes.js';

const NODE = 'node:';

export function remoteAuthority(speakers: string[]): string {
  return NODE + speakers.join(' ');
}

export function isRemote(authority: string): boolean {
  return authority.startsWith(NODE);
}

/** Each as `<node>/<name>`, the one who started first. None for an authority of this hub. */
export function speakersOf(authority: string): string[] {
  return isRemote(authority) ? authority.slice(NODE.length).split(' ') : [];
}

/** Where it started. Null for an authority of this hub. */
export function nodeOf(authority: string): string | null {
  return splitNode(speakersOf(authority)[0] ?? '')[0];
}
