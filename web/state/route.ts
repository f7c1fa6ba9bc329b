import { signal } from '@preact/signals';
import { at } from './api.js';

export const VIEWS = ['overview', 'agents', 'threads', 'runs'] as const;
export type View = (typeof VIEWS)[number];

export interface Route {
  view: View;
  /** The agent, thread or run that is open. */
  id?: string;
  /** The task to show in a thread. */
  task?: string;
}

export const route = signal(readRoute());
addEventListener('hashchange', () => {
  route.value = readRoute();
});

export function hrefOf(view: View, id?: string, task?: string): string {
  if (id === undefined) return view === 'overview' ? '#/' : `#/${view}`;
  return at`#/${view}/${id}` + (task ? at`/${task}` : '');
}

export function go(view: View, id?: string): void {
  location.hash = hrefOf(view, id);
  // The browser may hand over more keys before it says that the address changed.
  route.value = readRoute();
}

function readRoute(): Route {
  try {
    const [, word, id, task] = location.hash.split('/').map(decodeURIComponent);
    const view = VIEWS.find((one) => one === word);
    return view ? { view, id: id || undefined, task } : { view: 'overview' };
  } catch {
    return { view: 'overview' }; // A stray % in an address that was typed by hand.
  }
}
