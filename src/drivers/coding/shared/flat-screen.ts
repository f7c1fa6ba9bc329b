import { MESSAGE_MARK } from '../../../model/driver.js';
import type { LayoutReader } from './cli.js';
import { dialogOf, rowsOfTurn } from './reading.js';
import type { Box, CliView, Dialog } from './view.js';

const CHOICE = /^(?:\(checked\) )? *(\d)\. (.*)/;

/** The screen of a CLI in its mode for screen readers: no frames and no indents, and the input box comes last. */
export interface FlatLayout {
  /** The start of the input box's first row, up to the text. */
  prompt: RegExp;
  hint?: RegExp;
  /** The label in front of a reply, and in front of anything else in the conversation. */
  reply: RegExp;
  said: RegExp;
  /** The first row after a reply that is no part of it. */
  footer: RegExp;
  /** A row that only a dialog or a menu has, and the first row of one. */
  choosing: RegExp;
  dialogTop: RegExp;
  /** What follows a choice's number. */
  confirm: string;
}

export function flatReader(layout: FlatLayout): LayoutReader {
  return {
    box: (view) => readBox(view, layout),
    dialog: (view) => readDialog(view, layout),
    ending(view, box) {
      const rows = rowsOfTurn(view, box);
      const start = rows.findLastIndex((row) => layout.reply.test(row));
      if (start < 0) return undefined;
      const end = rows.findIndex((row, y) => y > start && layout.footer.test(row));
      const lines = rows.slice(start, end < 0 ? undefined : end).map((row) => row.trimEnd());
      return { outcome: 'answered', reply: lines.join('\n').replace(layout.reply, '').trim() };
    },
  };
}

function readBox({ rows, cursor }: CliView, { prompt, hint, said, choosing }: FlatLayout): Box | undefined {
  const last = (wanted: (row: string) => boolean): number =>
    rows.findLastIndex((row, y) => y <= cursor.y && wanted(row));
  // A line of a message can look like the prompt, but none has the heading.
  const heading = last((row) => prompt.test(row) && row.replace(prompt, '').trimStart().startsWith(MESSAGE_MARK));
  const top = heading >= 0 ? heading : last((row) => prompt.test(row));
  const [mark] = prompt.exec(rows[top] ?? '') ?? [];
  if (mark === undefined) return undefined;
  const lines = rows.slice(top).map((row) => row.trimEnd());
  if (heading < 0 && lines.some((row) => said.test(row) || choosing.test(row))) return undefined;
  const text = lines.join('\n').slice(mark.length).trimEnd();
  return {
    top,
    text: hint?.test(text) ? '' : text,
    otherMode: false,
    cursorAtStart: text !== '' && cursor.y === top && cursor.x <= mark.length,
    cursorLine: cursor.y - top,
  };
}

function readDialog({ rows }: CliView, { choosing, dialogTop, said, confirm }: FlatLayout): Dialog | undefined {
  const foot = rows.slice(rows.findLastIndex((row) => said.test(row)) + 1).filter((row) => row.trim());
  const first = foot.findLastIndex((row) => CHOICE.exec(row)?.[1] === '1');
  if (first < 0 || !foot.slice(first).some((row) => choosing.test(row))) return undefined;
  const start = foot.findLastIndex((row, y) => y < first && dialogTop.test(row));
  const choices = foot.slice(first).flatMap((row) => {
    const [, number, label = ''] = CHOICE.exec(row) ?? [];
    return number ? { key: number + confirm, label } : [];
  });
  return dialogOf(foot, start, first, choices);
}
