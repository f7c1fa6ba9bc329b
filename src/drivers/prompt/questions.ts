import { SynapseError } from '../../model/errors.js';
import type { Terminal } from '../../terminal/terminal.js';
import { KEYS, REDRAW_MS } from '../../terminal/typing.js';
import { readDialog } from '../coding/shared/reading.js';
import { squash } from './reply.js';

const YES_OR_NO = /[[(]\s*(y|yes)\s*\/\s*(n|no)\b[^\])]*[\])]\s*[?:>？：]?\s*$/i;
const SECRET = /\b(password|passphrase)\b[^:]*:\s*$/i;
const CHOSEN = /^\s*[❯›●>→]\s*(\d+[.)]\s|yes\b|no\b|はい|いいえ)/i;
const CHOICE = /^\s*○?\s*(\d+[.)]\s|yes\b|no\b|はい|いいえ)/i;
// A question is short. This keeps the patterns off an endless line.
const TAIL_CHARS = 300;
const NO_CURSOR = { x: 0, y: 0, visible: false };

/** The line asks for a yes, a no or a password. */
export function asksOnLine(line: string): boolean {
  const tail = line.slice(-TAIL_CHARS);
  return YES_OR_NO.test(tail) || SECRET.test(tail);
}

export function isMenuEntry(row: string): boolean {
  return CHOSEN.test(row);
}

/** The rows hold a menu: a chosen entry next to another. */
export function showsMenu(rows: string[]): boolean {
  return rows.some(
    (row, at) => isMenuEntry(row) && [rows[at - 1], rows[at + 1]].some((next) => CHOICE.test(next ?? '')),
  );
}

/** `approve` and `deny` can answer it. */
export function takesYesOrNo(question: string): boolean {
  const { asking, allowKey } = readQuestion(question);
  return asking !== undefined || allowKey !== undefined;
}

function readQuestion(question: string): { asking: string | undefined; allowKey: string | undefined } {
  const rows = question.split('\n').map((line) => line.replace(/[\s│]+$/, '').slice(-TAIL_CHARS));
  return {
    asking: rows.findLast((line) => YES_OR_NO.test(line)),
    allowKey: readDialog({ rows, cursor: NO_CURSOR, dimAtCursor: false })?.allowKey,
  };
}

/** Answers a yes-or-no question as it spells the words, or a numbered menu that has a plain yes. */
export async function answerQuestion(terminal: Terminal, question: string, allow: boolean): Promise<void> {
  const { screen, keyboard } = terminal;
  const { asking, allowKey } = readQuestion(question);
  if (asking === undefined) {
    if (!allowKey) throw new SynapseError('NO_PROMPT', 'That is no yes-or-no question. Answer it in its terminal.');
    keyboard.type(allow ? allowKey : KEYS.esc);
    return;
  }
  const word = YES_OR_NO.exec(asking)?.[allow ? 1 : 2]?.toLowerCase() ?? '';
  const [before, row] = [screen.text(), screen.cursorRow];
  const partly = (): boolean => word.length > 1 && squash(screen.cursorLine()).endsWith(squash(asking) + word[0]);
  keyboard.type(word);
  // A program that acts on the key alone would give the Enter to whatever it shows next.
  const reacted = await terminal.until(() => screen.text() !== before && !partly(), REDRAW_MS);
  const echoed = screen.cursorRow === row && squash(screen.cursorLine()).includes(squash(asking) + word);
  if (!reacted || echoed) keyboard.type(KEYS.enter);
}
