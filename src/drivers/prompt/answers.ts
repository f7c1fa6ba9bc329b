import { setTimeout as delay } from 'node:timers/promises';
import { readsKeys } from '../../terminal/line-mode.js';
import type { Terminal } from '../../terminal/terminal.js';

// A script may ask first, and only then leave line mode to read the answer.
const WAITS_MS = [0, 10, 30, 100, 300, 600];
// A line editor leaves line mode too. Its prompt follows at once.
const PROMPT_MS = 10;
const COLOUR_QUERIES = [10, 11];

export interface Asker {
  /** No message has been typed yet, so a query is the program's own. */
  untried(): boolean;
  /** The person has typed since the last prompt, and their terminal works as any other. */
  sawKeys(): boolean;
  atPrompt(): boolean;
}

/**
 * Output may hold queries that nobody waits on, as a binary file does. The terminal's answers would be taken for typing,
 * so they go only to a command that reads keys, or to a program that has asked the same at its own prompt.
 */
export class Answers {
  /** An answer has gone to a command, which may have left it unread. */
  given = false;
  readonly #terminal: Terminal;
  readonly #asker: Asker;
  readonly #understood = new Set<string>();
  #held: Buffer[] | undefined;

  constructor(terminal: Terminal, asker: Asker) {
    this.#terminal = terminal;
    this.#asker = asker;
    if (terminal.device.shared) this.#watchQueries();
    else terminal.onReport = (bytes) => this.#take(bytes);
  }

  /** The command has ended. */
  drop(): void {
    this.#held = undefined;
  }

  /** In another's terminal they go past us. */
  #watchQueries(): void {
    const { xterm } = this.#terminal.screen;
    const asked = (): false => {
      this.given = true;
      return false;
    };
    xterm.onData((answer) => answer && asked());
    xterm.parser.registerCsiHandler({ prefix: '>', final: 'q' }, asked);
    for (const query of COLOUR_QUERIES) xterm.parser.registerOscHandler(query, asked);
  }

  #take(bytes: Buffer): void {
    const kinds = bytes.toString('latin1').replace(/[\d;]/g, '').split('\x1b');
    const [untried, sawKeys] = [this.#asker.untried(), this.#asker.sawKeys()];
    if (untried && !sawKeys) for (const kind of kinds) this.#understood.add(kind);
    if (sawKeys || kinds.every((kind) => this.#understood.has(kind))) this.#terminal.device.write(bytes);
    else if (this.#held) this.#held.push(bytes);
    else void this.#hold([bytes]);
  }

  async #hold(held: Buffer[]): Promise<void> {
    const { device } = this.#terminal;
    const wanted = (): boolean => this.#held === held && !this.#asker.atPrompt();
    this.#held = held;
    for (const wait of WAITS_MS) {
      await delay(wait, undefined, { ref: false });
      if (!wanted()) break;
      if (!readsKeys(device.path)) continue;
      await delay(PROMPT_MS, undefined, { ref: false });
      await new Promise(setImmediate);
      if (wanted()) {
        this.given = true;
        device.write(Buffer.concat(held));
      }
      break;
    }
    if (this.#held === held) this.drop();
  }
}

// What a line editor leaves of answers about the device, the cursor, a mode, the version and a colour.
const REMAINS = /(?:[\d;?>]{0,20}(?:[cnRt]|\$y)|>\|tmux [\w.-]{1,20}|1[01];rgb:[\da-f/]{14}|\^\[\\|\^G){1,50}$/;
// The same as a terminal in line mode echoes them.
const ECHOED = /\^\[(?:\[[\d;?>]*(?:[cnRt]|\$y)|[P\]][^^\n]*(?:\^\[\\|\^G))/g;

/** What stands in front of the remains of answers, when the line ends with some. */
export function beforeAnswers(line: string): string | undefined {
  const remains = REMAINS.exec(line.slice(-500));
  return remains ? line.slice(0, -remains[0].length) : undefined;
}

export function withoutEchoedAnswers(text: string): string {
  return text.replace(ECHOED, '');
}
