import type { Terminal } from '../../terminal/terminal.js';
import type { InputBox, Pace } from '../../terminal/typing.js';
import { squash } from './reply.js';

export const PACE: Pace = { showMs: 1000, enterMs: 1000, enters: 3, confirmMs: 0 };

// The end of the text shows last, so with it all has arrived.
const TAIL_CHARS = 20;
const PASTE_SUMMARY = /\[pasted/i;

/** The input of a program that gives no signals: the line at the cursor. */
export function lineBox(
  terminal: Terminal,
  input: string,
  rest: Pick<InputBox, 'abandoned' | 'dialogOpen'>,
): InputBox & { echoed(): boolean } {
  const { screen } = terminal;
  const tail = squash(input.slice(input.lastIndexOf('\n') + 1)).slice(-TAIL_CHARS);
  const promptLine = screen.cursorLine();
  const blindAt = performance.now() + PACE.showMs / 2;
  let atEnter: { line: string; row: number; echoed: boolean } | undefined;

  const shows = (): boolean => {
    const line = screen.cursorLine();
    return (line !== promptLine && (squash(line).includes(tail) || PASTE_SUMMARY.test(line))) || input === '';
  };
  const unmoved = (): boolean => screen.cursorLine() === atEnter?.line && screen.cursorRow === atEnter.row;
  return {
    ...rest,
    echoed: () => atEnter?.echoed ?? false,
    // A program that does not echo gets its Enter when the line has stayed as it was.
    holdsOurText: () =>
      atEnter ? unmoved() : shows() || (performance.now() > blindAt && screen.cursorLine() === promptLine),
    entering() {
      atEnter = { line: screen.cursorLine(), row: screen.cursorRow, echoed: input !== '' && shows() };
    },
    submitted: () => atEnter !== undefined && !(atEnter.echoed && unmoved()),
  };
}
