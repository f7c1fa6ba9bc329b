import { closeSync, constants, openSync } from 'node:fs';
import { join } from 'node:path';
import { SynapseError } from '../../../model/errors.js';
import { shellQuote } from '../../../system/shell-quote.js';
import { writePrivate } from '../shared/run-files.js';

const WEEK_SECONDS = 604_800;

/** A hook that waits beside the dialog of AskUserQuestion, and can answer in its place. No key is pressed. */
export class QuestionHook {
  readonly #bell: string;
  readonly #answer: string;

  constructor(runDir: string) {
    this.#bell = join(runDir, 'question.fifo');
    this.#answer = join(runDir, 'question.json');
  }

  /** Its entry under PermissionRequest. */
  entry(): object {
    const [bell, answer] = [shellQuote(this.#bell), shellQuote(this.#answer)];
    const command = `command -p mkfifo ${bell} 2>/dev/null; command -p cat - ${bell} >/dev/null; command -p cat ${answer}`;
    return { matcher: 'AskUserQuestion', hooks: [{ type: 'command', command, timeout: WEEK_SECONDS }] };
  }

  /** `input` is the tool's input, with the answers. */
  answer(input: object): void {
    const decision = { behavior: 'allow', updatedInput: input };
    if (!this.#ring({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } }))
      throw new SynapseError('PROMPT_UNANSWERED', 'This question can be answered only in the terminal.');
  }

  /** Lets it end with no answer. Claude Code leaves it running when the person answers in the terminal. */
  release(): void {
    this.#ring('');
  }

  /** Returns whether the hook was waiting. It reads the answer once the bell is closed. */
  #ring(answer: object | string): boolean {
    let bell: number;
    try {
      bell = openSync(this.#bell, constants.O_WRONLY | constants.O_NONBLOCK);
    } catch {
      return false;
    }
    try {
      writePrivate(this.#answer, answer);
    } finally {
      closeSync(bell);
    }
    return true;
  }
}
