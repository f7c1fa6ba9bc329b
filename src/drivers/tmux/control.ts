import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { SynapseError } from '../../model/errors.js';

/** A command's name and arguments. */
export type Command = string[];

export interface ControlEvents {
  output(pane: string, bytes: Buffer): void;
  /** Any other notification, such as `%layout-change`, in words. */
  notice(words: string[]): void;
  closed(): void;
}

interface Batch {
  size: number;
  answers: string[];
  done(answers: string[]): void;
  failed(error: Error): void;
}

/** A tmux client in control mode: it runs commands, and is told of every pane's output in one session. */
export class ControlClient {
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #events: ControlEvents;
  readonly #batches: Batch[] = [];
  #block: { guard: string; lines: string[] } | undefined;
  #closed = false;

  constructor(socket: string, session: string, events: ControlEvents) {
    this.#events = events;
    // -N starts no server, and -E keeps our environment out of the session.
    const args = ['-u', '-N', '-S', socket, '-C', 'attach-session', '-E', '-f', 'ignore-size', '-t', session];
    this.#child = spawn('tmux', args, { stdio: ['pipe', 'pipe', 'ignore'] });
    // tmux would run an early command before the attach, when it has no client to act on and sends no output.
    this.#child.stdin.cork();
    this.#child.stdin.on('error', () => {}); // 'close' follows.
    this.#child.on('error', () => {}).once('close', () => this.#ended());
    // Output may be cut in the middle of a character, so it stays bytes.
    createInterface(this.#child.stdout.setEncoding('latin1')).on('line', (line) => this.#read(line));
  }

  /**
   * Runs the commands with no output of any pane in between, and resolves to what each printed. `atOnce` gets the
   * same before any later output is passed on.
   */
  run(commands: Command[], atOnce?: (answers: string[]) => void): Promise<string[]> {
    return new Promise((resolve, failed) => {
      if (this.#closed) return failed(lost());
      const done = (answers: string[]): void => {
        atOnce?.(answers);
        resolve(answers);
      };
      this.#batches.push({ size: commands.length, answers: [], done, failed });
      this.#child.stdin.write(`${commands.map((words) => words.map(quoted).join(' ')).join(' ; ')}\n`);
    });
  }

  close(): void {
    this.#child.stdin.end();
  }

  #read(line: string): void {
    const block = this.#block;
    if (block) {
      // A captured line may look like the end of a block, but lacks its time and number.
      if (line === `%end ${block.guard}` || line === `%error ${block.guard}`) this.#answered(line, block.lines);
      else block.lines.push(line);
    } else if (line.startsWith('%begin ')) this.#block = { guard: line.slice('%begin '.length), lines: [] };
    else if (line.startsWith('%output ')) {
      const [, pane = ''] = line.split(' ', 2);
      this.#events.output(pane, unescaped(line.slice(`%output ${pane} `.length)));
    } else {
      if (line.startsWith('%session-changed ')) this.#child.stdin.uncork();
      this.#events.notice(line.split(' '));
    }
  }

  #answered(end: string, lines: string[]): void {
    this.#block = undefined;
    const [batch] = this.#batches;
    // The attach and the person's hooks print blocks too, with the flag 0.
    if (!batch || end.endsWith(' 0')) return;
    const text = Buffer.from(lines.join('\n'), 'latin1').toString();
    // After an error tmux drops the rest of the line's commands.
    if (end.startsWith('%error')) this.#batches.shift()?.failed(new SynapseError('TMUX_FAILED', `tmux: ${text}`));
    else if (batch.answers.push(text) === batch.size) this.#batches.shift()?.done(batch.answers);
  }

  #ended(): void {
    this.#closed = true;
    for (const batch of this.#batches.splice(0)) batch.failed(lost());
    this.#events.closed();
  }
}

function lost(): SynapseError {
  return new SynapseError('TMUX_FAILED', 'The connection to tmux has closed.');
}

/** Every byte that tmux's parser could act on, such as `;`, `$`, `~` or a line feed, goes as an octal escape. */
function quoted(word: string): string {
  const bytes = Buffer.from(word).toString('latin1');
  return `"${bytes.replace(/[^\w -]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}"`;
}

function unescaped(text: string): Buffer {
  const bytes = text.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  return Buffer.from(bytes, 'latin1');
}
