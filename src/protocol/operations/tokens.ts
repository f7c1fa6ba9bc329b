import * as z from 'zod';
import { TOKEN_RIGHTS } from '../../model/tokens.js';
import { label, name, nothing } from '../fields.js';
import type { Contracts } from './contract.js';

const newToken = z.object({
  name,
  /** The agents, units and groups that it may reach. */
  agents: z.array(label).min(1),
  rights: z.array(z.enum(TOKEN_RIGHTS)).min(1),
  requestsPerMinute: z.int().positive(),
});

const tokenInfo = newToken.extend({ id: z.string(), createdAt: z.iso.datetime() });
/** A token for someone other than the owner. Its secret is shown once, and only its hash is stored. */
export type TokenInfo = z.infer<typeof tokenInfo>;

export const TOKENS = {
  createToken: {
    input: newToken,
    output: tokenInfo.extend({ token: z.string() }),
    access: { owner: 'create a token' },
  },
  tokens: {
    input: nothing,
    output: z.array(tokenInfo),
    access: { owner: 'list the tokens' },
  },
  revokeToken: {
    input: z.object({ token: label }),
    output: tokenInfo,
    access: { owner: 'revoke a token' },
  },
} as const satisfies Contracts;
