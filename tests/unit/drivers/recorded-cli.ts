// The real driver and Terminal on a fake clock. The test plays the CLI: it draws recorded screens and fires the hooks.
import { readFileSync } from 'node:fs';
import { onTestFinished, vi } from 'vitest';
import * as claude from '../../../src/drivers/coding/claude/layout.js';
import * as codex from '../../../src/drivers/coding/codex/layout.js';
import type { Activity, CodingCli, Marks, Signals, TurnRecord } from '../../../src/drivers/coding/shared/cli.js';
import { CodingDriver } from '../../../src/drivers/coding/shared/driver.js';
import { usualKeys } from '../../../src/drivers/coding/shared/keymap.js';
import type { Delivery, Readiness, Report } from '../../../src/model/driver.js';
import { Terminal } from '../../../src/terminal/terminal.js';

const CLIS = { claude, codex: { layout: codex.layout, typing: codex.typing(() => []) } };
export const RECORDED = ['claude', 'codex'] as const;
type Name = (typeof RECORDED)[number];

type ScreenName = 'empty' | 'draft' | 'pasted' | 'working' | 'answered' | 'note-pasted' | 'note-queued' | 'permission';

const PLAIN = { threadId: '', from: 'human', kind: 'message', type: null, format: 'text', context: null } as const;
/** The two deliveries that the screens show. */
export const MESSAGE: Delivery = { ...PLAIN, taskId: 't1', content: 'Say pong.', submit: true, updates: [] };
export const NOTE: Delivery = { ...MESSAGE, taskId: 'n1', content: 'Be brief.', steer: true };

/** A delivery as the CLI's hook would quote it. */
export const promptOf = ({ from, taskId, content }: Delivery): string =>
  `[SYNAPSE A2A] message from ${from} (task ${taskId}):\n${content}`;

const KEY_NAMES = new Map([
  ['\r', 'enter'],
  ['\x1b', 'esc'],
  [usualKeys().clear, 'clear'],
]);

/** What draws each screen, and its cursor's row. In the file a screen opens with `=== name x,y` and the cursor's looks. */
function screensOf(name: Name): Map<string, { bytes: string; y: number }> {
  const sections = readFileSync(new URL(`screens/${name}.txt`, import.meta.url), 'utf8').split(/^=== /m);
  return new Map(
    sections.slice(1).map((section) => {
      const [title, ...rows] = section.trimEnd().split('\n');
      const [screen, cursor, ...looks] = title.split(' ');
      const [x, y] = cursor.split(',').map(Number);
      if (looks.includes('dim')) rows[y] = `${rows[y].slice(0, x)}\x1b[2m${rows[y].slice(x)}\x1b[m`;
      const placeCursor = `\x1b[${y + 1};${x + 1}H\x1b[?25${looks.includes('hidden') ? 'l' : 'h'}`;
      return [screen, { bytes: `\x1b[H\x1b[J${rows.join('\r\n')}${placeCursor}`, y }];
    }),
  );
}

/** Lets time pass. With none given, only enough for the driver to look. */
export async function pass(ms = 5): Promise<void> {
  await vi.advanceTimersByTimeAsync(ms);
}

interface Options extends Pick<CodingCli, 'whyUnsent'>, Pick<Marks, 'unsent'> {
  /** Without them it says nothing, and has only its screen. */
  hooks?: boolean;
}

/** Resolves to a CLI that is ready for a message. */
export async function openCli(name: Name, { hooks = true, ...options }: Options = {}): Promise<RecordedCli> {
  vi.useFakeTimers();
  const cli = new RecordedCli(name, options);
  onTestFinished(() => {
    cli.driver.close('The test is over.');
    vi.useRealTimers();
  });
  await cli.draw('empty', hooks ? 'idle' : undefined);
  if (!hooks) await pass(16_000);
  return cli;
}

export class RecordedCli {
  readonly driver: CodingDriver;
  /** All that has reached the program: `paste`, `enter`, `esc`, `clear`, and other keys as they are. */
  readonly keys: string[] = [];
  readonly pastes: string[] = [];
  readonly reports: Report[] = [];
  readiness: Readiness;
  signals: Signals;
  /** What the observer answers when asked whether a note waits in the CLI's queue. */
  keepsNote = false;
  readonly #terminal = new Terminal({ path: '', write: (data) => this.#take(data) }, { cols: 72, rows: 24 });
  readonly #screens: Map<string, { bytes: string; y: number }>;
  readonly #records = new Map<string, TurnRecord>();
  #activity: Activity | null = null;

  constructor(name: Name, { unsent, whyUnsent }: Options) {
    this.#screens = screensOf(name);
    const observer: CodingCli['observer'] = (signals) => {
      this.signals = signals;
      return {
        activity: () => this.#activity,
        turnRecord: (key) => this.#records.get(key) ?? { said: [] },
        // Only Claude Code tells of its queue.
        keepsNote: name === 'claude' ? () => this.keepsNote : undefined,
        conversation: () => null,
        messageFolder: () => '',
        catchUp() {},
        close() {},
      };
    };
    const layout = { ...CLIS[name].layout, unsent };
    this.driver = new CodingDriver({ ...CLIS[name], layout, whyUnsent, steers: true, observer }, this.#terminal, {
      readiness: (now) => (this.readiness = now),
      report: (report) => this.reports.push(report),
    });
  }

  async deliver(delivery: Delivery): Promise<void> {
    this.driver.deliver(delivery);
    await pass();
  }

  async cancel({ taskId }: Delivery): Promise<void> {
    this.driver.interrupt(taskId);
    await pass();
  }

  /** Draws a screen, and with it reports an activity. */
  async draw(screen: ScreenName, activity: Activity | null = this.#activity): Promise<void> {
    this.#activity = activity;
    this.#show(screen);
    await pass();
  }

  /** Draws a screen whose box has this many more rows, with the cursor in the last. */
  async drawGrown(screen: ScreenName, rows: number): Promise<void> {
    const { y } = this.#screens.get(screen);
    this.#show(screen);
    // Scrolls all that is above the box's lower border.
    this.#terminal.show(Buffer.from(`\x1b[1;${y + 1}r\x1b[${y + 1};3H${'\n'.repeat(rows)}\x1b7\x1b[r\x1b8`));
    await pass();
  }

  /** Draws an empty box, with this text behind the cursor. */
  async drawBehindCursor(text: string): Promise<void> {
    this.#show('empty');
    this.#terminal.show(Buffer.from(`\x1b7\x1b[K${text}\x1b8`));
    await pass();
  }

  /** Writes over the bottom row. */
  async drawFooter(text: string): Promise<void> {
    this.#terminal.show(Buffer.from(`\x1b7\x1b[24H\x1b[K${text}\x1b8`));
    await pass();
  }

  /** Writes over the top row. */
  async drawNotice(text: string): Promise<void> {
    this.#terminal.show(Buffer.from(`\x1b7\x1b[H${text}\x1b8`));
    await pass();
  }

  /** Reports an activity that the screen does not show yet. */
  async says(activity: Activity): Promise<void> {
    this.#activity = activity;
    this.signals.changed();
    await pass();
  }

  /** The hook for a prompt that starts this turn, or joins it. */
  async hears(key: string, prompt: string): Promise<void> {
    this.signals.turn(key, prompt);
    await this.says('working');
  }

  /** The hook for the end of this turn, and the screen after it. */
  async ends(key: string, record: Partial<TurnRecord>, screen: ScreenName): Promise<void> {
    this.#records.set(key, { said: [], ...record });
    await this.draw(screen, 'idle');
  }

  /** The person types. */
  async press(keys: string): Promise<void> {
    this.#terminal.keyboard.press(Buffer.from(keys));
    await pass();
  }

  #show(screen: ScreenName): void {
    this.#terminal.show(Buffer.from(this.#screens.get(screen).bytes));
  }

  #take(data: string | Uint8Array): void {
    const keys = Buffer.from(data).toString();
    const isPaste = keys.startsWith('\x1b[200~');
    if (isPaste) this.pastes.push(keys.replace(/\x1b\[20[01]~/g, '').trimEnd());
    this.keys.push(isPaste ? 'paste' : (KEY_NAMES.get(keys) ?? keys));
  }
}
