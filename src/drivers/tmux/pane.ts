import { SynapseError } from '../../model/errors.js';
import type { PaneAddress } from '../../protocol/rpc.js';
import { type Running, readProcess } from '../../system/process-table.js';
import { inFrontOf } from '../../terminal/foreground.js';
import { DEFAULT_SIZE } from '../../terminal/person-terminal.js';
import type { Size } from '../../terminal/screen.js';
import { type Device, Terminal } from '../../terminal/terminal.js';
import { claim, unclaim } from './claim.js';
import { ControlClient } from './control.js';
import { locatePane } from './locate.js';
import { isShell } from './program-names.js';
import { readSnapshot, sizeInLayout, snapshotCommands } from './snapshot.js';

const BUFFER = `synapse-${process.pid}`;
// One look at the program for a burst of output. Every write has a look of its own.
const LOOK_AFTER_MS = 50;

/** A program in a tmux pane, as a device: a copy of its screen, and keys that reach this program only. */
export class Pane implements Device {
  readonly shared = true;
  readonly terminal: Terminal = new Terminal(this, DEFAULT_SIZE);
  readonly program: Running;
  readonly inShell: boolean;
  readonly #executable: string;
  /** Resolves to what became of the program, such as "has exited". */
  readonly ended: Promise<string>;
  path = '';
  readonly #address: PaneAddress;
  #control: ControlClient | undefined;
  #session = '';
  #pasteFlags = '-dr';
  /** Output counts only from a snapshot on. */
  #mirroring = false;
  #over = false;
  #onEnd: (cause: string) => void = () => {};
  #nextLook: NodeJS.Timeout | undefined;

  private constructor(address: PaneAddress, program: Running) {
    this.#address = address;
    this.program = program;
    this.inShell = isShell(program);
    this.#executable = program.executable;
    this.ended = new Promise((resolve) => {
      this.#onEnd = resolve;
    });
  }

  /** Nothing is left behind if this throws. */
  static async adopt(address: PaneAddress, pid: number): Promise<Pane> {
    const program = readProcess(pid);
    if (!program) throw new SynapseError('AGENT_EXITED', `${address.program} has just exited in ${address.id}.`);
    const pane = new Pane(address, program);
    const control = pane.#connect();
    try {
      const [path = '', usage = ''] = await control.run([
        ['display-message', '-p', '-t', address.id, '#{pane_tty}'],
        ['list-commands', 'paste-buffer'],
      ]);
      pane.path = path;
      // A tmux that has this flag spells control characters out without it.
      if (/\[-[a-z]*S/.test(usage)) pane.#pasteFlags += 'S';
      await claim(control, address.id);
    } catch (error) {
      pane.#over = true;
      control.close();
      throw error;
    }
    return pane;
  }

  /** Draws the pane as it is on the terminal, and keeps that up to date. */
  mirror(): void {
    const { id } = this.#address;
    this.#mirroring = false;
    // tmux has no other notice for a pane that dies and stays, or for a program that is replaced in silence.
    // It skips a subscription to a dead pane, so deaths are watched on the session.
    const subscriptions = [`program:${id}:#{pane_pid} #{pane_current_command}`, 'dead::#{W:#{P:#{pane_dead}}}'];
    this.#control
      ?.run([...snapshotCommands(id), ...subscriptions.map((one) => ['refresh-client', '-B', one])], (answers) => {
        const { size, drawing } = readSnapshot(answers);
        this.#resize(size);
        this.#mirroring = true;
        this.terminal.show(drawing);
      })
      .catch(() => this.#follow());
  }

  /** Unlike send-keys, a buffer reaches the program in copy mode too, and never a synchronized pane. */
  write(data: string | Uint8Array): void {
    if (data.length === 0 || this.#look() === undefined) return;
    this.#control
      ?.run([
        ['set-buffer', '-b', BUFFER, '--', Buffer.from(data).toString()],
        ['paste-buffer', this.#pasteFlags, '-b', BUFFER, '-t', this.#address.id],
      ])
      .catch(() => this.#control?.run([['delete-buffer', '-b', BUFFER]]))
      .catch(() => {}); // The connection has closed, which is dealt with there.
  }

  runsJob(): boolean {
    // Until the next snapshot, the screen is not to be believed either.
    return this.#look() !== 'itself' || !this.#mirroring;
  }

  /** Lets the pane go, with its program as it is. */
  async release(cause = 'was let go'): Promise<void> {
    if (this.#over) return;
    this.#over = true;
    this.#mirroring = false;
    // The claim has gone with the pane if this fails.
    if (this.#control) await unclaim(this.#control, this.#address.id).catch(() => {});
    this.#control?.close();
    this.#onEnd(cause);
  }

  #connect(): ControlClient {
    const { socket, server, id } = this.#address;
    const found = locatePane(id, socket);
    if (found.server !== server) throw new SynapseError('NOT_FOUND', `The tmux server of ${id} has ended.`);
    this.#session = found.session;
    this.#control = new ControlClient(socket, found.session, {
      output: (pane, bytes) => pane === id && this.#show(bytes),
      notice: (words) => this.#noticed(words),
      closed: () => this.#reconnect(),
    });
    return this.#control;
  }

  /** `tmux attach -d` detaches every other client, and ours too. */
  #reconnect(): void {
    if (this.#over) return;
    try {
      // A client that never got as far as a snapshot would fail the same way again.
      if (this.#mirroring) {
        this.#connect();
        this.mirror();
        return;
      }
    } catch {
      // The pane or its server has gone.
    }
    void this.release('has lost its pane');
  }

  #show(bytes: Buffer): void {
    if (!this.#mirroring) return;
    this.terminal.show(bytes);
    this.#nextLook ??= setTimeout(() => {
      this.#nextLook = undefined;
      this.#look();
    }, LOOK_AFTER_MS).unref();
  }

  #noticed([name = '', , layout = '', visibleLayout = '']: string[]): void {
    const { id } = this.#address;
    if (name === '%layout-change') {
      // Taken from the notice, because the program's redraw comes before the answer to any question of ours.
      const size = sizeInLayout(visibleLayout, id) ?? sizeInLayout(layout, id);
      if (size) this.#resize(size);
    }
    if (/^%(?:layout-change|subscription-changed|sessions?-changed|.*window-(?:close|add))$/.test(name))
      void this.#follow();
  }

  /** Checks that the pane is still there, and goes after it into another session. */
  async #follow(): Promise<void> {
    const control = this.#control;
    if (!control || this.#look() === undefined) return;
    try {
      const [list = ''] = await control.run([['list-panes', '-a', '-F', '#{pane_id} #{session_id}']]);
      const places = list.split('\n').filter((line) => line.startsWith(`${this.#address.id} `));
      if (places.length === 0) await this.release('has lost its pane');
      else if (!places.includes(`${this.#address.id} ${this.#session}`)) control.close();
    } catch {
      // The connection has closed, and the next one finds the pane or does not.
    }
  }

  #resize({ cols, rows }: Size): void {
    this.terminal.screen.xterm.resize(cols, rows);
  }

  /** Who gets keys now. When that is neither the program nor a job of its own, the pane is let go. */
  #look(): 'itself' | 'its job' | undefined {
    if (this.#over) return undefined;
    const now = readProcess(this.program.pid);
    const same = now?.executable === this.#executable && isShell(now) === this.inShell;
    const front = same ? inFrontOf(now) : 'another';
    if (front !== 'another') return front;
    void this.release(now ? 'has given its pane to another program' : 'has exited');
    return undefined;
  }
}
