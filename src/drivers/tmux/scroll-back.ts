import { rowsAbove } from '../../terminal/overlap.js';
import type { Terminal } from '../../terminal/terminal.js';
import type { LiveBox } from '../coding/shared/input-box.js';
import { conversationRows } from './claude-screen.js';

const PAGE_UP = '\x1b[5~';
const TO_BOTTOM = '\x1b[1;5F';
const SCROLLED_UP = /\(ctrl\+end\) ↓/i;
// At the top of the conversation, Page Up draws nothing.
const PAGE_MS = 3000;

/** The rows of Claude Code's conversation, from its end back until they are enough, or until there are no more. */
export async function scrollBack(
  terminal: Terminal,
  input: LiveBox,
  enough: (rows: string[]) => boolean,
): Promise<string[]> {
  const { screen, keyboard } = terminal;
  const visible = (): string[] => (input.box ? conversationRows(input.view, input.box) : []);
  const { type, baseY } = screen.xterm.buffer.active;
  if (type === 'normal') {
    const scrollback = Array.from({ length: baseY }, (_, y) => screen.row(y)?.translateToString().trimEnd() ?? '');
    return [...scrollback, ...visible()];
  }

  // On the alternate screen only Claude Code has the rest. It pins the prompt to the first row while it is scrolled.
  const page = (): string[] => visible().slice(1);
  const scrolled = (): boolean => input.view.rows.some((row) => SCROLLED_UP.test(row));
  const toBottom = async (): Promise<void> => {
    if (!input.box || !scrolled()) return;
    keyboard.type(TO_BOTTOM);
    await terminal.until(() => input.box !== undefined && !scrolled(), PAGE_MS);
  };
  await toBottom();
  let rows = page();
  while (!enough(rows) && input.box) {
    const later = page();
    const earlier = (): string[] => rowsAbove(page(), later) ?? [];
    keyboard.type(PAGE_UP);
    if (!(await terminal.until(() => earlier().length > 0, PAGE_MS))) break;
    rows = [...earlier(), ...rows];
  }
  await toBottom();
  return rows;
}
