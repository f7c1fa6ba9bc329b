// Hubs that are joined through NATS. Each is a node, and has a name.

/** It stands in NATS subjects, which tell capitals from small letters. */
export const NODE_NAME = /^[\p{Ll}\p{Lo}\p{Lm}\p{N}][\p{Ll}\p{Lo}\p{Lm}\p{M}\p{N}_-]{0,31}$/u;
export const NODE_NAME_HELP = 'a name of at most 32 letters, digits, "_" and "-"';

/** How one node calls something of another. */
export function qualify(node: string, name: string): string {
  return `${node}/${name}`;
}

/** The node and the name in `<node>/<name>`. The node is null when the word names none. */
export function splitNode(word: string): [node: string | null, name: string] {
  const slash = word.search(/[/／]/);
  return slash < 0 ? [null, word] : [word.slice(0, slash), word.slice(slash + 1)];
}

export interface NodeStatus {
  node: string;
  /** Without credentials. */
  servers: string[];
  connected: boolean;
  /** Why it is not connected. */
  fault: string | null;
  /** Batches of mail that NATS has not taken yet. */
  unsent: number;
  /** The other nodes that it has heard of, and how many agents each shows it. */
  nodes: { name: string; online: boolean; agents: number }[];
}
