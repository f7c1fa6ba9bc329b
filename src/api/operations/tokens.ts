import * as z from 'zod';
import { TOKEN_RIGHTS } from '../../model/tokens.js';
import { operation, requireOwner } from '../define.js';
import { name } from '../run-schemas.js';
import { label } from '../schemas.js';

const newToken = z.object({
  name,
  agents: z.array(label).min(1),
  rights: z.array(z.enum(TOKEN_RIGHTS)).min(1),
  requestsPerMinute: z.int().positive(),
});

export const createToken = operation(newToken, ({ hub, sender }, wanted) => {
  requireOwner(sender, 'create a token');
  return hub.store.write(() => hub.tokens.create(sender, wanted));
});

export const tokens = operation(z.object({}), ({ hub, sender }) => {
  requireOwner(sender, 'list the tokens');
  return hub.store.read(() => hub.tokens.list());
});

export const revokeToken = operation(z.object({ token: label }), ({ hub, sender }, { token }) => {
  requireOwner(sender, 'revoke a token');
  return hub.store.write(() => hub.tokens.revoke(token));
});
