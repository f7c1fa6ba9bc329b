import { SynapseError } from '../../model/errors.js';
import { HISTORY } from '../../protocol/operations/history.js';
import { readThread, readThreads } from '../../store/conversations.js';
import { searchHistory } from '../../store/search.js';
import { implement } from '../define.js';

const DEFAULT_PAGE = 50;

export const historyOperations = implement(HISTORY, {
  threads: ({ hub: { store } }, { limit = DEFAULT_PAGE, cursor }) =>
    store.read(() => readThreads(store, limit, cursor)),

  async thread({ hub: { store } }, { thread: id }) {
    const found = await store.read(() => readThread(store, id));
    if (!found) throw new SynapseError('NOT_FOUND', `There is no thread "${id}".`);
    return found;
  },

  search: ({ hub }, { q, limit = DEFAULT_PAGE, cursor }) => searchHistory(hub.store, q, limit, cursor),
});
