import { randomUUID } from 'node:crypto';
import type { Prompt } from '../../../model/agent.js';
import { sha256 } from '../../../system/home.js';
import type { Activity } from './cli.js';
import type { LiveCli } from './live-cli.js';
import type { Question } from './questions.js';
import { shows } from './reading.js';
import type { PromptRequest } from './requests.js';
import type { Dialog } from './view.js';

export interface OpenPrompt extends Prompt {
  /** Only the screen tells of it, and a part is not on the screen. */
  cut: boolean;
  /** As the CLI announced them. Empty when only the screen tells. */
  questions: Question[];
}

type Announced = PromptRequest & { id: string };

const ID_CHARS = 8;
const ONE_OF = 'The open dialog is one of these, which were asked side by side:';
const CUT = '[A part of this prompt is not on the screen.]';

/**
 * Knows what a CLI asks of the person. The words come from its hooks, because a dialog cuts a long command. The screen
 * only tells which of several requests is shown, and where it cannot, the person gets them all.
 */
export class Prompts {
  open: OpenPrompt | null = null;
  readonly #live: LiveCli;
  #announced: Announced[] = [];
  /** Those since the last prompt closed. */
  #fresh: Announced[] = [];
  #shown: Announced[] = [];
  /** Tells a dialog from an earlier one with the same words. */
  #opening = randomUUID();

  constructor(live: LiveCli) {
    this.#live = live;
  }

  announce(request: PromptRequest): void {
    if (request.signs === null) this.clear();
    const announced = { ...request, id: randomUUID() };
    this.#announced.push(announced);
    this.#fresh.push(announced);
  }

  /** Looks again. `inTurn` is false for a dialog that no turn has opened, such as a menu. */
  follow(activity: Activity, inTurn: boolean): void {
    const dialog = this.#live.covered() ? this.#live.dialog() : undefined;
    if (activity === 'blocked' || (dialog && inTurn)) this.open = this.#read(dialog);
    else if (this.open) this.#closed();
  }

  #closed(): void {
    // Of several, nobody knows which one it was.
    if (new Set(this.#shown.map(({ text }) => text)).size === 1)
      this.#announced = this.#announced.filter((request) => !this.#shown.includes(request));
    this.#fresh = this.#fresh.filter((request) => !this.#shown.includes(request));
    this.#shown = [];
    this.#opening = randomUUID();
    this.open = null;
  }

  clear(): void {
    this.#announced = [];
    this.#fresh = [];
  }

  #read(dialog: Dialog | undefined): OpenPrompt | null {
    // Between two frames it is still the same dialog.
    if (!dialog && this.open && this.#fresh.every((request) => this.#shown.includes(request))) return this.open;
    const fitting = dialog
      ? this.#announced.filter(({ signs }) => signs === null || signs.some((sign) => shows(dialog, sign)))
      : this.#fresh;
    const requests = fitting.length > 0 ? fitting : this.#fresh;
    this.#shown = requests;
    const texts = [...new Set(requests.flatMap(({ text }) => text ?? []))];
    const isQuestion = requests.length > 0 && requests.every(({ kind }) => kind === 'question');
    if (texts.length === 0)
      return dialog && (isQuestion || dialog.allowKey) ? this.#offScreen(dialog, isQuestion) : null;

    if (dialog && fitting.length === 0) texts.push(dialog.subject);
    const text = (texts.length > 1 ? [ONE_OF, ...texts] : texts).join('\n\n');
    const questions = (isQuestion && requests.at(-1)?.questions) || [];
    const [only] = questions.length === 1 ? questions : [];
    return {
      id: idOf(...requests.map(({ id }) => id), text),
      kind: isQuestion ? 'question' : 'permission',
      text,
      choices: only && !only.several ? only.options.map(({ label }) => label) : [],
      cut: false,
      questions,
    };
  }

  #offScreen({ text, subject, choices, cut }: Dialog, isQuestion: boolean): OpenPrompt {
    return {
      id: idOf(this.#opening, subject),
      kind: isQuestion ? 'question' : 'permission',
      text: [...(cut ? [CUT] : []), isQuestion ? text : subject].join('\n'),
      // The last choice opens a field for other words.
      choices: isQuestion ? choices.slice(0, -1) : [],
      cut,
      questions: [],
    };
  }
}

function idOf(...parts: string[]): string {
  return sha256(parts.join('\n')).slice(0, ID_CHARS);
}
