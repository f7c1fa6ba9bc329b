import { type Signal, signal } from '@preact/signals';

// A browser keeps about five million characters for a tab.
const LONGEST_KEPT = 100_000;

const drafts = new Map<string, Signal<string>>();

/** Text that is being written. It outlasts a change of view and a reload, but not the tab or the sign-in. */
export function draft(name: string): Signal<string> {
  const key = `synapse.draft.${name}`;
  let text = drafts.get(name);
  if (!text) {
    text = signal(sessionStorage.getItem(key) ?? '');
    text.subscribe((now) => {
      if (now && now.length <= LONGEST_KEPT) sessionStorage.setItem(key, now);
      else sessionStorage.removeItem(key);
    });
    drafts.set(name, text);
  }
  return text;
}

/** Takes what was sent out of a draft. The person may have typed on meanwhile. */
export function takeFromDraft(name: string, sent: string): void {
  const text = draft(name);
  if (text.value.startsWith(sent)) text.value = text.value.slice(sent.length);
}

export function forgetDrafts(): void {
  for (const text of drafts.values()) text.value = '';
  sessionStorage.clear();
}
