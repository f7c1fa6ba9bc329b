import { useState } from 'preact/hooks';

// A browser keeps about five million characters for a tab.
const LONGEST_KEPT = 100_000;

/** Text that is being written. It outlasts a change of view and a reload, but not the tab. `name` must not change. */
export function useDraft(name: string): [text: string, write: (text: string) => void] {
  const key = `synapse.draft.${name}`;
  const [text, setText] = useState(() => sessionStorage.getItem(key) ?? '');
  const write = (now: string): void => {
    setText(now);
    if (now && now.length <= LONGEST_KEPT) sessionStorage.setItem(key, now);
    else sessionStorage.removeItem(key);
  };
  return [text, write];
}
