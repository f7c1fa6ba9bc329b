import type { Size } from '../../terminal/screen.js';
import type { Command } from './control.js';

const CSI = '\x1b[';
// A tmux that does not know a field leaves it empty.
const FIELDS =
  '#{pane_width},#{pane_height},#{cursor_x},#{cursor_y},#{scroll_region_upper},#{scroll_region_lower},' +
  '#{alternate_on},#{cursor_flag},#{wrap_flag},#{bracket_paste_flag}';

export function snapshotCommands(pane: string): Command[] {
  return [
    ['display-message', '-p', '-t', pane, FIELDS],
    ['capture-pane', '-p', '-e', '-J', '-t', pane],
    // The start of an escape sequence whose end is still to come.
    ['capture-pane', '-p', '-P', '-t', pane],
  ];
}

/** Turns the answers into the output that would draw the pane on a terminal of its size. */
export function readSnapshot([fields = '', text = '', unfinished = '']: string[]): { size: Size; drawing: Buffer } {
  const [cols = 1, rows = 1, x = 0, y = 0, top = 0, bottom = 0, alternate, cursor, wrap, paste] = fields
    .split(',')
    .map(Number);
  const mode = (number: number, on: number | undefined): string => `${CSI}?${number}${on ? 'h' : 'l'}`;
  // tmux gives erased cells as spaces, which would count as part of a prompt.
  const lines = text.split('\n').map((line) => line.replace(/ {2,}$/, ' '));
  const drawing = [
    `${mode(1049, alternate)}${mode(7, 1)}${CSI}0m${CSI}r${CSI}2J`,
    lines.join('\r\n'),
    `${CSI}0m${CSI}${top + 1};${bottom + 1}r${CSI}${y + 1};${x + 1}H`,
    mode(25, cursor) + mode(7, wrap) + (paste ? mode(2004, 1) : ''),
    unfinished,
  ];
  return { size: { cols, rows }, drawing: Buffer.from(drawing.join('')) };
}

/** The pane's size in a window's layout, where its cell reads `80x24,0,0,3` for the pane %3. */
export function sizeInLayout(layout: string, pane: string): Size | undefined {
  const [, cols, rows] = new RegExp(`(\\d+)x(\\d+),\\d+,\\d+,${pane.slice(1)}(?![\\dx])`).exec(layout) ?? [];
  return cols ? { cols: Number(cols), rows: Number(rows) } : undefined;
}
