import { readFileSync } from 'node:fs';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { hasCode, messageOf, SynapseError } from '../model/errors.js';
import { nearNames } from '../model/near-names.js';

type KeyPath = readonly PropertyKey[];

export interface YamlFile<T> {
  value: T;
  /** The error for a fault that only shows later, such as a name that refers to nothing. */
  invalid(path: KeyPath, problem: string): SynapseError;
}

const NULL = /^(?:|~|null|Null|NULL)$/;
/** Slips that the parser's own message does not name. */
const SYNTAX_SLIPS: [RegExp, string][] = [
  [
    /^\s*(?:- +)?[\w-]+(?:：|:[\u00a0\u3000])/,
    'a key takes a plain colon and space, not a full-width or non-breaking one',
  ],
  [/^```/, 'remove the Markdown code fence'],
  [/[[{,:] *\$\{/, 'inside brackets or braces, put quotes around a value that holds a variable'],
];
const SHAPES: Record<string, string> = {
  string: 'text',
  array: 'a list',
  object: 'keys with values',
  record: 'keys with values',
};

/**
 * Reads a YAML file, or throws INVALID_FILE with the file, line and key.
 *
 * The schema gets every scalar as the text that was typed, so `00` and `no` survive; scalars.ts has the schemas for
 * numbers, booleans and durations. A key without a value is left out. Use `z.strictObject` to have a misspelt key named.
 */
export function readYamlFile<T>(file: string, schema: z.ZodType<T>): T {
  return openYamlFile(file, schema).value;
}

/** `readYamlFile` for a caller that has checks of its own to make. */
export function openYamlFile<T>(file: string, schema: z.ZodType<T>): YamlFile<T> {
  const lineCounter = new LineCounter();
  const text = readText(file).replace(/\r\n?/g, '\n');
  const document = parseDocument(text, { schema: 'failsafe', merge: true, prettyErrors: false, lineCounter });
  const errorAt = (offset: number, problem: string): SynapseError =>
    new SynapseError('INVALID_FILE', `${file}:${Math.max(1, lineCounter.linePos(offset).line)}: ${problem}`);
  const invalid = (path: KeyPath, problem: string): SynapseError =>
    errorAt(offsetOf(document, path), path.length > 0 ? `${z.core.toDotPath(path)}: ${problem}` : problem);

  // An unknown tag is only a warning to the parser, but it swallows a value that starts with `!`.
  const [fault] = [...document.errors, ...document.warnings.filter(isSwallowedText)];
  if (fault) {
    const line = text.split('\n')[lineCounter.linePos(fault.pos[0]).line - 1] ?? '';
    const cause = SYNTAX_SLIPS.find(([slip]) => slip.test(line))?.[1] ?? fault.message;
    throw errorAt(fault.pos[0], `not valid YAML: ${cause}`);
  }

  dropUnset(document);
  let typed: unknown;
  try {
    typed = document.toJS() || {};
  } catch (error) {
    throw errorAt(0, `not valid YAML: ${messageOf(error)}`);
  }

  const result = schema.safeParse(typed, { error: describeIssue });
  if (result.success) return { value: result.data, invalid };
  // A misspelt key is the cause of the missing one, so it is named first.
  const { issues } = result.error;
  const unknown = issues.find((issue) => issue.code === 'unrecognized_keys');
  if (unknown) throw invalid([...unknown.path, ...unknown.keys.slice(0, 1)], unknown.message);
  throw invalid(issues[0]?.path ?? [], issues[0]?.message ?? 'is not valid');
}

function readText(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (cause) {
    const problem = hasCode(cause, 'ENOENT')
      ? 'there is no such file.'
      : `cannot be read as UTF-8 text: ${messageOf(cause)}`;
    throw new SynapseError('INVALID_FILE', `${file}: ${problem}`, { cause });
  }
}

function isSwallowedText({ code, message }: { code: string; message: string }): boolean {
  return code === 'TAG_RESOLVE_FAILED' && !message.includes('tag:yaml.org');
}

/** Drops keys without a value and empty list items. In a list, `null` and `~` are words like any other. */
function dropUnset(document: Document): void {
  const isBare = (node: unknown, text: RegExp): boolean =>
    node === null || (isScalar(node) && node.type === 'PLAIN' && text.test(node.source ?? ''));
  visit(document, {
    Pair: (_, { value }) => (isBare(value, NULL) ? visit.REMOVE : undefined),
    Scalar: (key, node) => (typeof key === 'number' && isBare(node, /^$/) ? visit.REMOVE : undefined),
  });
}

/** Where the deepest part of the path that the file holds begins. */
function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const place = pair?.key ?? node;
    if (isNode(place)) offset = place.range?.[0] ?? offset;
  }
  return offset;
}

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type') {
    return issue.input === undefined ? 'is required' : `expected ${SHAPES[issue.expected] ?? issue.expected}`;
  }
  if (issue.code !== 'unrecognized_keys' || !(issue.inst instanceof z.ZodObject)) return undefined;
  const keys = Object.keys(issue.inst.shape);
  const [near] = nearNames(issue.keys[0] ?? '', keys);
  return near ? `unknown key; did you mean "${near}"?` : `unknown key; the keys here are ${keys.join(', ')}`;
}
