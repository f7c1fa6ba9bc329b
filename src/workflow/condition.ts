import { z } from 'zod';
import { nameKey } from '../model/agent.js';
import { plainForms } from '../model/plain-forms.js';
import { NAME, type Value } from './template.js';

/** One comparison of a field with a constant. Without a `source`, the field is the gate's own step's. */
export interface Condition {
  source?: string;
  field: string;
  operator: keyof typeof OPERATORS;
  constant: string;
}

export const DECIMAL = String.raw`-?\d+(?:\.\d+)?`;

const OPERATORS = {
  '>=': (order: number) => order >= 0,
  '<=': (order: number) => order <= 0,
  '==': (order: number) => order === 0,
  '!=': (order: number) => order !== 0,
  '>': (order: number) => order > 0,
  '<': (order: number) => order < 0,
};

const FORM = new RegExp(
  String.raw`^(?:(${NAME})\.)?(${NAME})\s*(${Object.keys(OPERATORS).join('|')})\s*(?:"([^"]*)"|'([^']*)'|([\p{L}\p{M}\p{N}_.:/-]+))$`,
  'u',
);

export const condition: z.ZodType<Condition, string> = z.string().transform((text, context) => {
  const [, source, field, operator, ...constants] = FORM.exec(plainForms(text).trim()) ?? [];
  const constant = constants.find((one) => one !== undefined);
  if (field !== undefined && constant !== undefined)
    return { source, field, operator: operator as Condition['operator'], constant };
  context.addIssue(
    `expected one comparison such as "score >= 80", with ${Object.keys(OPERATORS).join(' ')}, not "${text}"`,
  );
  return z.NEVER;
});

/** Numbers are compared as numbers, and all else as text without case. */
export function holds({ operator, constant }: Condition, value: Value): boolean {
  const order =
    typeof value === 'number' ? value - Number(constant) : Number(nameKey(String(value)) !== nameKey(constant));
  return OPERATORS[operator](order);
}
