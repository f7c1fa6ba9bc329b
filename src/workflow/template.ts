import { SynapseError } from '../model/errors.js';
import { plainText } from '../terminal/typing.js';
import { checkArguments, commandLine } from '../verify/command-line.js';

/** `inputs.issue`, or a step's `review.score`. */
export interface Reference {
  source: string;
  field: string;
}

export type Value = string | number | boolean;
export type LookUp = (reference: Reference) => Value;

export const INPUTS = 'inputs';
export const NAME = String.raw`[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]*`;

// `{{.title}}` and `${{ x }}` belong to other tools, and pass as they are. So does anything after a backslash.
const PLACEHOLDER = /\\\{\{|(?<!\$)\{\{\s*([\p{L}\p{N}_][^{}]*)\}\}/gu;
const REFERENCE = new RegExp(`^(${NAME})\\.(${NAME})$`, 'u');
// Stands for a placeholder while a command is split into words. No template holds one.
const MARK = '\0';

export function referencesIn(template: string): Reference[] {
  return [...template.matchAll(PLACEHOLDER)].flatMap(([, inside]) => (inside === undefined ? [] : referenceOf(inside)));
}

/** A value is put in as it is, and never read for placeholders of its own. */
export function fill(template: string, lookUp: LookUp): string {
  return template.replace(PLACEHOLDER, (_, inside?: string) =>
    inside === undefined ? '{{' : String(lookUp(referenceOf(inside))),
  );
}

/** A command's words, each with its own placeholders. */
export function commandWords(template: string): { pieces: string[]; references: Reference[] }[] {
  const references = referencesIn(template);
  let taken = 0;
  const marked = fill(plainText(template), () => MARK);
  try {
    return checkArguments(marked).map((word) => {
      const pieces = word.split(MARK);
      const first = taken;
      taken += pieces.length - 1;
      return { pieces, references: references.slice(first, taken) };
    });
  } catch (cause) {
    const problem = 'must be one program with its arguments: close every quote, and put |, &&, ; and > in a script';
    throw new SynapseError('INVALID_INPUT', problem, { cause });
  }
}

/** A line for a shell. The words are settled before any value is put in, so a value stays inside its own. */
export function fillCommand(template: string, lookUp: LookUp): string {
  const words = commandWords(template).map(({ pieces, references }) => {
    // Typing drops escape sequences, and one that ran on into the closing quote would take that along.
    const values = references.map((reference) => plainText(String(lookUp(reference))));
    const word = pieces.map((piece, index) => piece + (values[index] ?? '')).join('');
    const result = references.find(({ source }) => source !== INPUTS);
    if (result && pieces[0] === '' && word.startsWith('-')) {
      const problem = 'starts with "-", and could pass for an option. Write it as --option={{ … }}';
      throw new SynapseError('INVALID_INPUT', `The value of ${nameOf(result)} ${problem}.`);
    }
    return word;
  });
  return commandLine(words);
}

export function nameOf({ source, field }: Reference): string {
  return `${source}.${field}`;
}

function referenceOf(inside: string): Reference {
  const [, source, field] = REFERENCE.exec(inside.trim()) ?? [];
  if (source !== undefined && field !== undefined) return { source, field };
  const forms = 'write {{ inputs.NAME }} or {{ STEP.FIELD }}, or \\{{ for the braces themselves';
  throw new SynapseError('INVALID_INPUT', `{{ ${inside.trim()} }} names no value: ${forms}`);
}
