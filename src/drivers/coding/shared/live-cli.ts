import { SynapseError } from '../../../model/errors.js';
import type { Terminal } from '../../../terminal/terminal.js';
import { REDRAW_MS } from '../../../terminal/typing.js';
import type { Activity, CliObserver, CodingCli, Signals } from './cli.js';
import { HeldFor } from './held-for.js';
import { LiveBox } from './input-box.js';
import { type KeyAction, type Keymap, usualKeys } from './keymap.js';
import { echoesHeading, statusRow } from './reading.js';
import type { Dialog } from './view.js';
import { VimMode } from './vim-mode.js';

const FIRST_SIGNAL_MS = 15_000;

/** What a running CLI is doing now, as its observer and its screen tell it together. */
export class LiveCli {
  readonly cli: CodingCli;
  readonly terminal: Terminal;
  readonly input: LiveBox;
  readonly vim: VimMode;
  readonly observer: CliObserver;
  /** Has everything that waits look again. */
  readonly wake = (): void => this.terminal.changed();
  /** It has shown its box and given a first signal, or has long failed to give one. */
  started = false;
  /** The program has gone. */
  closed = false;
  #keys: Keymap | undefined;
  readonly #boxGone = new HeldFor(this.wake);
  readonly #unannounced = new HeldFor(this.wake);

  constructor(cli: CodingCli, terminal: Terminal, signals: Omit<Signals, 'changed'>) {
    this.cli = cli;
    this.terminal = terminal;
    this.input = new LiveBox(terminal, cli.layout, cli.flat);
    this.vim = new VimMode(terminal, this.input, cli.layout.vim);
    this.observer = cli.observer({ ...signals, changed: this.wake });
  }

  /** Takes in what the CLI has told since the last look. */
  catchUp(): void {
    this.observer.catchUp();
    this.vim.follow();
    this.started ||=
      this.atBox() && (this.observer.activity() !== null || this.#unannounced.check(true, FIRST_SIGNAL_MS));
  }

  /** Reads the user's key map anew. Returns why it cannot be served, and then keeps the last one that could. */
  readKeys(): SynapseError | undefined {
    try {
      this.#keys = this.cli.keys?.() ?? usualKeys();
      return undefined;
    } catch (error) {
      if (error instanceof SynapseError) return error;
      throw error;
    }
  }

  /** Does it through the CLI's own way in, where that is open, and otherwise with the user's key for it. */
  act(action: KeyAction): void {
    const { remote } = this.observer;
    if (action === 'interrupt' || action === 'deny') this.vim.escaping();
    if (remote && this.observer.activity() !== null) remote.act(action);
    else {
      this.readKeys();
      if (this.#keys) this.terminal.keyboard.type(this.#keys[action]);
    }
  }

  clearBox(): Promise<boolean> {
    return this.vim.clear(
      () => this.act('clear'),
      () => this.atBox(),
    );
  }

  showsUnsent(): boolean {
    const { unsent } = this.cli.layout;
    return unsent !== undefined && this.input.view.rows.some((row) => unsent.test(row));
  }

  activity(): Activity {
    const told = this.observer.activity();
    if (told) return told;
    if (!this.input.box) return this.dialog() ? 'blocked' : 'idle';
    return this.statusRow(this.cli.layout.busy) ? 'working' : 'idle';
  }

  /** Keys go to the input box, and no dialog is known to be on its way. */
  atBox(): boolean {
    return this.input.box !== undefined && this.activity() !== 'blocked';
  }

  /** Something has stood in place of the box for longer than a redraw. */
  covered(): boolean {
    return this.#boxGone.check(!this.input.box && this.input.view.rows.some((row) => row.trim()), REDRAW_MS);
  }

  dialog(): Dialog | undefined {
    return this.input.box ? undefined : this.input.reader.dialog(this.input.view);
  }

  /** The screen shows the message with this heading, and a turn for it that has ended. */
  showsTurnEnded(heading: string): boolean {
    const { box, view, reader } = this.input;
    if (!box || this.activity() !== 'idle' || this.statusRow(this.cli.layout.busy)) return false;
    return echoesHeading(view, box, heading) && reader.ending(view, box) !== undefined;
  }

  /** The row around the box that matches. */
  statusRow(pattern: RegExp | undefined): string | undefined {
    const { box, view } = this.input;
    return box && statusRow(view, box, pattern);
  }

  release(): void {
    this.#boxGone.reset();
    this.#unannounced.reset();
    this.observer.close();
    this.wake();
  }
}
