import type { Terminal } from '../../terminal/terminal.js';
import { Transcript } from '../../terminal/transcript.js';
import { plainText } from '../../terminal/typing.js';
import { squash } from './reply.js';

const TYPED_BYTES = 65_536;

export interface WordsSource {
  /** The latest prompt. */
  prompt(): string;
  /** The person has typed since the prompt was last seen empty. */
  touched(): boolean;
  /** The line shows what the person typed, as far as the screen can tell. */
  showsInput(line: string): boolean;
  /** The program may yet draw more into the lines that show. */
  unfinished(): boolean;
  said(text: string): void;
}

/** Collects what a program says outside a delivered turn, without the echo of the person's typing. */
export class OwnWords {
  readonly #terminal: Terminal;
  readonly #source: WordsSource;
  readonly #limit: number;
  readonly #quiet: NodeJS.Timeout;
  #transcript: Transcript | undefined;
  #before = new Set<string>();
  /** The part of the first line that has been read already. */
  #read = '';
  #typed: Buffer = Buffer.alloc(0);

  constructor(terminal: Terminal, source: WordsSource, delayMs: number, limit: number) {
    this.#terminal = terminal;
    this.#source = source;
    this.#limit = limit;
    this.#quiet = setTimeout(() => this.flush(false), delayMs).unref();
    terminal.onChange(() => this.#transcript && this.#quiet.refresh());
    terminal.keyboard.onKeys = (keys) => {
      this.#typed = Buffer.concat([this.#typed, keys]).subarray(-TYPED_BYTES);
    };
  }

  listen(): void {
    const { screen } = this.#terminal;
    this.pause();
    this.#transcript = new Transcript(screen, this.#limit);
    this.#before = new Set(screen.rows().map(squash));
    this.#read = screen.cursorLine();
  }

  pause(): void {
    this.#transcript?.dispose();
    this.#transcript = undefined;
  }

  /** Reports what was said so far. Before the turn is over, an open code fence waits for its end. */
  flush(turnOver: boolean): void {
    const transcript = this.#transcript;
    if (!transcript || (!turnOver && this.#source.unfinished())) return;
    const [first = '', ...rest] = transcript.lines();
    const prompt = this.#source.prompt();
    const touched = this.#source.touched();
    const echoes = new Set(plainText(this.#typed.toString()).split('\n').map(squash));
    const isEcho = (line: string): boolean =>
      this.#source.showsInput(line) ||
      echoes.has(squash(line)) ||
      echoes.has(squash(line.replace(/^\s*[.>|]+/, ''))) ||
      (touched && prompt !== '' && line.startsWith(prompt));
    const text = [first, ...rest]
      .map((line, at) => {
        if (isEcho(line) || (transcript.repainted && this.#before.has(squash(line)))) return '';
        const known = at === 0 && line.startsWith(this.#read) ? this.#read : line.startsWith(prompt) ? prompt : '';
        return line.slice(known.length);
      })
      .join('\n');
    if (!turnOver && (text.match(/^\s*(```|~~~)/gm)?.length ?? 0) % 2 === 1) return;
    if (turnOver) this.#typed = Buffer.alloc(0);
    this.listen();
    if (/[@＠]/.test(text)) this.#source.said(text);
  }
}
