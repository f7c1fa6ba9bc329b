import { EventEmitter, once } from 'node:events';
import { waitFor } from './waits.js';

type Stream = 'stdout' | 'stderr';

/** What a command has printed so far. */
export class Printout {
  readonly text = { stdout: '', stderr: '' };
  readonly #changes = new EventEmitter();

  add(stream: Stream, text: string) {
    this.text[stream] += text;
    this.#changes.emit(stream);
  }

  /** Resolves to a stream's text once it matches. */
  printed = (stream: Stream, pattern: RegExp) => {
    const match = async () => {
      while (!pattern.test(this.text[stream])) await once(this.#changes, stream);
      return this.text[stream];
    };
    return waitFor({ [stream]: pattern }, () => this.text, match);
  };
}
