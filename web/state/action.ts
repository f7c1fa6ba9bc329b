import { useState } from 'preact/hooks';
import { hasCode, messageOf } from '../../src/model/errors.js';
import { words } from '../words/index.js';
import { UNREACHABLE } from './api.js';
import { lookAgain } from './changes.js';

export interface Action {
  busy: boolean;
  /** Why the latest one failed, for the person. */
  failure: string | undefined;
  /** Resolves to whether it worked. Does nothing while another is under way. */
  run(work: () => Promise<unknown>): Promise<boolean>;
}

export function explain(error: unknown): string {
  return hasCode(error, UNREACHABLE) ? words().hubSilent : messageOf(error);
}

/** Something that the person asks of the hub. */
export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; failure?: string }>({ busy: false });
  return {
    busy: state.busy,
    failure: state.failure,
    async run(work) {
      if (state.busy) return false;
      setState({ busy: true });
      const failure = await work().then(() => undefined, explain);
      setState({ busy: false, failure });
      lookAgain();
      return failure === undefined;
    },
  };
}
