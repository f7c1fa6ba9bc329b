import type { Terminal } from '../../../terminal/terminal.js';
import type { Activity } from './cli.js';

const OSC = 7501;

export interface StatusReport {
  state: string;
  before: Activity | null;
  /** It came with words, such as "1 shell still running". */
  explained: boolean;
}

/** Follows the status that Claude Code and Codex report to their terminal, such as `state=blocked:kind=permission`. */
export class ProgramStatus {
  activity: Activity | null = null;

  constructor(
    terminal: Terminal,
    reported?: (report: StatusReport) => void,
    partChanged?: (id: string, over: boolean) => void,
  ) {
    terminal.screen.xterm.parser.registerOscHandler(OSC, (data) => {
      // Claude Code reports nothing unless this query is answered, and few real terminals answer it.
      if (data === '?') terminal.keyboard.type(`\x1b]${OSC};?\x1b\\`);
      const { state, kind, id, msg } = Object.fromEntries(data.split(':').map((field) => field.split('=')));
      // A report with an id is about a part of the program, such as a background task.
      if (id) partChanged?.(id, state === 'clear');
      if (!state || id) return true;
      const before = this.activity;
      // After a refused key Claude Code calls itself blocked, yet takes the next message as usual.
      if (state === 'blocked' && kind !== 'auth') this.activity = 'blocked';
      else this.activity = state === 'working' ? 'working' : 'idle';
      reported?.({ state, before, explained: msg !== undefined });
      return true;
    });
  }
}
