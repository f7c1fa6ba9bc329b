const YES_OR_NO = /[[(]\s*(y|yes)\s*\/\s*(n|no)\b[^\])]*[\])]\s*[?:>？：]?\s*$/i;
const SECRET = /\b(password|passphrase)\b[^:]*:\s*$/i;
const CHOSEN = /^\s*[❯›●>→]\s*(\d+[.)]\s|yes\b|no\b|はい|いいえ)/i;
const CHOICE = /^\s*○?\s*(\d+[.)]\s|yes\b|no\b|はい|いいえ)/i;
// A question is short. This keeps the patterns off an endless line.
const TAIL_CHARS = 300;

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

/** The word that answers a yes-or-no question, as the question spells it. */
export function answerTo(question: string, allow: boolean): string | undefined {
  return YES_OR_NO.exec(question.slice(-TAIL_CHARS))?.[allow ? 1 : 2]?.toLowerCase();
}
