import { nameKey } from '../../../model/agent.js';
import { SynapseError } from '../../../model/errors.js';

/** A question with choices, as the CLIs' tools for asking the person take it. */
export interface Question {
  question: string;
  options: { label: string; description?: string }[];
  /** More than one choice may be picked. */
  several: boolean;
}

/** A question as a model wrote it. Claude Code says `multiSelect`, and OpenCode `multiple`. */
export type WrittenQuestion = Partial<Omit<Question, 'several'>> & { multiSelect?: boolean; multiple?: boolean };

export function readQuestions(written: WrittenQuestion[]): Question[] {
  return written.map(({ question = '', options = [], multiSelect, multiple }) => ({
    question,
    options,
    several: Boolean(multiSelect || multiple),
  }));
}

export function describeQuestions(questions: Question[]): string {
  const parts = questions.map(({ question, options, several }) =>
    [
      several ? `${question} (one or more, with commas)` : question,
      ...options.map(
        ({ label, description }, at) =>
          `${at + 1}. ${label}${description && description !== label ? `: ${description}` : ''}`,
      ),
    ].join('\n'),
  );
  return [...parts, ...(questions.length > 1 ? ['Answer each question on a line of its own.'] : [])].join('\n\n');
}

/** What the person's text picks for each question: labels, or else their own words. */
export function readAnswers(questions: Question[], text: string): string[][] {
  const lines = questions.length > 1 ? text.split('\n').filter((line) => line.trim()) : [text];
  if (lines.length !== questions.length) {
    throw new SynapseError(
      'INVALID_INPUT',
      `There are ${questions.length} questions. Answer each on a line of its own.`,
    );
  }
  return questions.map((question, at) => {
    const line = (lines[at] ?? '').trim();
    const whole = labelOf(question, line);
    if (whole !== undefined) return [whole];
    const picked = question.several ? line.split(/[,、，]/).map((word) => labelOf(question, word)) : [undefined];
    return picked.every((label) => label !== undefined) ? picked : [line];
  });
}

/** A label goes before a number, since labels may be numbers. */
function labelOf({ options }: Question, word: string): string | undefined {
  const key = (text: string): string => nameKey(text).trim();
  const numbered = /^\d+$/.test(key(word)) ? options[Number(key(word)) - 1] : undefined;
  return (options.find(({ label }) => key(label) === key(word)) ?? numbered)?.label;
}
