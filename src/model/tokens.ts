export const TOKEN_RIGHTS = ['send', 'read', 'metrics'] as const;
export type TokenRight = (typeof TOKEN_RIGHTS)[number];

/** A token for someone other than the owner. Its secret is shown once, and only its hash is stored. */
export interface TokenInfo {
  id: string;
  name: string;
  /** The agents, units and groups that it may reach. */
  agents: string[];
  rights: TokenRight[];
  requestsPerMinute: number;
  createdAt: string;
}
