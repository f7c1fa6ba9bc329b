import { afterAwake } from '../system/awake.js';
import { Keyboard } from './keyboard.js';
import { Screen, type Size } from './screen.js';

/** Where a program's input goes: a PTY of ours, or a tmux pane. */
export interface Device {
  write(data: string | Uint8Array): void;
  /** The terminal's path, such as /dev/pts/3. */
  readonly path: string;
  /** The terminal is another's: the person's keys go past us, and the program's queries are answered there. */
  readonly shared?: boolean;
  /** The program is known to be an interactive shell. */
  readonly inShell?: boolean;
  /** A command that the program has started is reading the terminal in its place. */
  runsJob?(): boolean;
}

/** A running program as a driver knows it: a screen to read and a keyboard to type on. */
export class Terminal {
  readonly screen: Screen;
  readonly keyboard: Keyboard;
  readonly device: Device;
  /** True while a real terminal shows the program. It then answers the program's queries, and we must not. */
  watched = false;
  /** Takes what a terminal sends by itself, such as the answer to a query. A driver may keep that from the program. */
  onReport: (bytes: Buffer) => void = (bytes) => this.device.write(bytes);
  /** Shows bytes of our own on the real terminals that watch. */
  showToViewers: (bytes: Buffer) => void = () => {};
  readonly #listeners = new Set<() => void>();

  constructor(device: Device, size: Size) {
    this.device = device;
    this.screen = new Screen(size);
    this.keyboard = new Keyboard(
      (data) => device.write(data),
      () => this.changed(),
    );
    this.screen.xterm.onData((answer) => {
      if (answer && !this.watched && !device.shared) this.onReport(Buffer.from(answer));
    });
  }

  /** Takes the program's output. */
  show(bytes: Uint8Array): void {
    this.screen.feed(bytes);
    this.keyboard.sawOutput();
    this.changed();
  }

  /** Draws as if the program had. */
  draw(text: string): void {
    const bytes = Buffer.from(text);
    this.showToViewers(bytes);
    this.screen.feed(bytes);
  }

  /** Calls back after each chunk of output and when the keyboard starts or stops being in use. Keep it cheap. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** A driver calls this when a signal of its own, such as a hook, may have made an `until` true. */
  changed(): void {
    for (const listener of this.#listeners) listener();
  }

  /** Resolves to true once the condition holds, or to false at the deadline. */
  until(condition: () => boolean, deadlineMs?: number): Promise<boolean> {
    if (condition()) return Promise.resolve(true);
    return new Promise((resolve) => {
      const finish = (met: boolean): void => {
        cancel?.();
        stop();
        resolve(met);
      };
      const cancel = deadlineMs === undefined ? undefined : afterAwake(deadlineMs, () => finish(condition()));
      const stop = this.onChange(() => condition() && finish(true));
    });
  }
}
