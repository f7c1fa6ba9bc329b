import type { Screen } from '../../../terminal/screen.js';

const CURSOR_MODE = 25;

/** One moment of a screen, as plain data. */
export interface View {
  rows: string[];
  cursor: { x: number; y: number; visible: boolean };
  /** The cursor stands at the start of dim text, which is how a hint in an empty box is drawn. */
  dimAtCursor: boolean;
}

/** Returns a function that takes a view of the screen. */
export function viewer(screen: Screen): () => View {
  let visible = true;
  for (const final of ['h', 'l']) {
    screen.xterm.parser.registerCsiHandler({ prefix: '?', final }, (modes) => {
      if (modes.includes(CURSOR_MODE)) visible = final === 'h';
      return false;
    });
  }
  return () => {
    const { cursorX: x, cursorY: y } = screen.xterm.buffer.active;
    const row = screen.row(screen.cursorRow);
    // Claude Code draws a hint's first letter as the cursor, not dim. A wide letter takes two cells.
    const dimAtCursor = [0, 1, 2].some((step) => row?.getCell(x + step)?.isDim() && row.getCell(x + step)?.getChars());
    return { rows: screen.rows(), cursor: { x, y, visible }, dimAtCursor };
  };
}
