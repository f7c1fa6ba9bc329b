import { TOKENS } from '../../protocol/operations/tokens.js';
import { implement } from '../define.js';

export const tokenOperations = implement(TOKENS, {
  createToken: ({ hub, sender }, wanted) => hub.store.write(() => hub.tokens.create(sender, wanted)),

  tokens: ({ hub }) => hub.store.read(() => hub.tokens.list()),

  revokeToken: ({ hub }, { token }) => hub.store.write(() => hub.tokens.revoke(token)),
});
