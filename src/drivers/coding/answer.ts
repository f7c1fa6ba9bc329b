import { SynapseError } from '../../core/errors.js';
import { KEYS, REDRAW_MS } from '../../terminal/typing.js';
import type { LiveCli } from './live-cli.js';
import { type Dialog, isAbout } from './reading.js';
import type { Turn } from './turn.js';

const DIALOG_KEY_MS = 5000;
// Claude Code ignores keys in a dialog's first 150 ms or so, and gives no sign when that is over.
const DIALOG_GUARD_MS = 350;

/** Allows or refuses the permission prompt of this turn. Without a turn, the CLI must say that it is blocked. */
export async function answerPrompt(live: LiveCli, turn: Turn | undefined, allow: boolean): Promise<void> {
  const { terminal, witness } = live;
  // Codex reports a permission prompt up to a second before it draws it.
  await terminal.until(() => live.activity() !== 'blocked' || live.dialog() !== undefined, DIALOG_KEY_MS);
  const dialog = await steadyDialog(live, turn);
  const inTurn = turn ? !turn.over : live.activity() === 'blocked';
  if (live.closed || !live.started || !inTurn || !dialog || !(dialog.allowKey || witness.remote?.asksPermission())) {
    throw new SynapseError('NO_PROMPT', 'No permission prompt is open. Anything else is answered in the terminal.');
  }
  // The key is never repeated: it could land in the next prompt.
  const key = allow ? dialog.allowKey : KEYS.esc;
  if (key) terminal.keyboard.type(key);
  else witness.remote?.allow();
  if (!(await terminal.until(() => live.closed || live.dialog()?.subject !== dialog.subject, DIALOG_KEY_MS))) {
    throw new SynapseError('PROMPT_UNANSWERED', 'The permission prompt is still open. Answer it in the terminal.');
  }
}

/** The open dialog once it takes keys, unless another has taken its place. Claude Code rewords the choices late. */
async function steadyDialog(live: LiveCli, turn: Turn | undefined): Promise<Dialog | undefined> {
  const { terminal } = live;
  const [subject, asked, presses] = [live.dialog()?.subject, turn?.asked, terminal.keyboard.presses];
  // On a busy machine the first look can meet half a dialog. With no key and no hook since, it is still that one.
  const announced = (dialog: Dialog): boolean =>
    !!asked && asked === turn?.asked && presses === terminal.keyboard.presses && isAbout(dialog, asked);
  const same = (dialog: Dialog | undefined): dialog is Dialog =>
    !!dialog && (dialog.subject === subject || announced(dialog));
  for (const deadline = Date.now() + DIALOG_KEY_MS; ; ) {
    const dialog = live.dialog();
    if (!same(dialog)) return undefined;
    if (Date.now() > deadline) return dialog;
    if (!(await terminal.until(() => live.dialog()?.text !== dialog.text, DIALOG_GUARD_MS))) return dialog;
    await terminal.until(() => same(live.dialog()), REDRAW_MS);
    await terminal.until(() => same(live.dialog()) || live.activity() !== 'blocked', DIALOG_KEY_MS);
  }
}
