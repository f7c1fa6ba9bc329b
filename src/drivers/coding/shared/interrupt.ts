import type { LiveCli } from './live-cli.js';
import type { CliTurn } from './turn.js';

const ESC_MS = 2500;
const ESC_TRIES = 4;

/** Presses Esc, or the user's key in its place, until the turn is over, and only where it means that. */
export async function pressEsc(live: LiveCli, turn: CliTurn): Promise<void> {
  const { terminal, input, cli } = live;
  // Esc would close a menu of the person's, and twice on an idle box it opens one.
  const mayPress = (): boolean =>
    live.atBox()
      ? live.activity() === 'working'
      : (turn.taskId !== null || turn.claimed) && live.activity() === 'blocked' && !!live.dialog();
  const wantsAnother = (): boolean => !!live.statusRow(cli.layout.escAgain);
  turn.interrupted = true;
  // An Esc can be spent on a completion list or on leaving Vim's insert mode.
  for (let tries = 0; tries < ESC_TRIES; tries++) {
    await terminal.until(() => turn.over || mayPress());
    if (turn.over) return;
    if (input.empty) turn.pressesAtEsc = terminal.keyboard.presses;
    const first = !wantsAnother();
    live.act(live.atBox() ? 'interrupt' : 'deny');
    await terminal.until(() => turn.over || (first && wantsAnother()), ESC_MS);
    if (turn.over) return;
  }
  turn.interrupted = false;
}
