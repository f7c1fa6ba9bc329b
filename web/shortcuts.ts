import { isComposing } from './parts/controls.js';
import { showDialog } from './state/dialog.js';
import { go, route, VIEWS } from './state/route.js';
import type { Words } from './words/en.js';

export const SHORTCUT_KEYS: Record<keyof Words['shortcuts'], string[]> = {
  views: VIEWS.map((_, index) => String(index + 1)),
  search: ['/'],
  compose: ['c'],
  start: ['n'],
  move: ['j', 'k'],
  leaveTerminal: ['Ctrl', ']'],
  settings: ['?'],
};

const ACTIONS: Record<string, () => void> = {
  ...Object.fromEntries(VIEWS.map((view, index) => [index + 1, () => go(view)])),
  '/': () => {
    if (route.value.view !== 'threads') go('threads');
    focus('input[type=search]');
  },
  c: () => {
    if (!document.querySelector('.composer')) go('overview');
    focus('.composer textarea');
  },
  n: () => showDialog('start'),
  '?': () => showDialog('settings'),
  j: () => moveAmongRows(1),
  k: () => moveAmongRows(-1),
};

export function listenForShortcuts(): void {
  addEventListener('keydown', (event) => {
    const target = event.target as HTMLElement;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isComposing(event)) return;
    if (target.closest('dialog, .xterm')) return;
    if (target.matches('textarea, select, input:not([type=radio])')) {
      if (event.key === 'Escape') target.blur();
      return;
    }
    const arrow = target.matches('.row') ? { ArrowDown: 'j', ArrowUp: 'k' }[event.key] : undefined;
    const action = ACTIONS[arrow ?? event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** After the microtask that draws a view just asked for, and so before the next key. */
function focus(selector: string): void {
  queueMicrotask(() => document.querySelector<HTMLElement>(selector)?.focus());
}

function moveAmongRows(step: number): void {
  const focused = document.activeElement?.closest('.row') ?? document.querySelector('.row[aria-current=true]');
  const rows = [...(focused?.closest('.scroller') ?? document).querySelectorAll<HTMLElement>('.row')];
  const row = rows[focused ? rows.indexOf(focused as HTMLElement) + step : 0];
  row?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: 'nearest' });
}
