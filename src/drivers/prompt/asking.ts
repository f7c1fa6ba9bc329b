import { randomBytes } from 'node:crypto';
import type { Prompt } from '../../model/agent.js';
import type { Screen } from '../../terminal/screen.js';
import { takesYesOrNo } from './questions.js';

// A question may follow hours of a build's output.
const MOST_CHARS = 65_536;
const CUT = '[Earlier output is left out.]';

interface Open {
  key: string;
  /** The question, with what the program printed before it. */
  text: string;
  /** Set when `approve` and `deny` can answer it. */
  prompt: Prompt | undefined;
}

/** Gives each asking of a question an id of its own, so that an answer cannot go to the next one. */
export class Asking {
  open: Open | undefined;
  #lineFeeds = 0;

  /** In a program that `scrolls`, the same words on a later line are another question. */
  constructor({ xterm }: Screen, scrolls: boolean) {
    if (scrolls) xterm.onLineFeed(() => this.#lineFeeds++);
  }

  isOpen(question: string | undefined): boolean {
    return question !== undefined && this.open?.key === this.#keyOf(question);
  }

  follow(question: string | undefined, wholeText: (question: string) => string): void {
    if (question === undefined) this.open = undefined;
    else if (!this.isOpen(question)) {
      const whole = wholeText(question);
      const text = whole.length > MOST_CHARS ? `${CUT}\n${whole.slice(-MOST_CHARS)}` : whole;
      const prompt: Prompt = { id: randomBytes(4).toString('hex'), kind: 'permission', text, choices: [] };
      this.open = { key: this.#keyOf(question), text, prompt: takesYesOrNo(question) ? prompt : undefined };
    }
  }

  #keyOf(question: string): string {
    return `${this.#lineFeeds} ${question}`;
  }
}
