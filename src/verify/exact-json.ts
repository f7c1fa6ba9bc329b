// JSON.parse rounds large numbers and lets a second key hide the first. Either would let a false report through.

export type Json = null | boolean | string | JsonNumber | Json[] | Map<string, Json>;

export const DEEPEST_JSON = 64;

const SPACE = /[ \t\n\r]*/y;
const WORD = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const STRING_STOP = /["\\\n]/g;

export class JsonNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  /** 1, 1.0 and 10e-1 are one number. */
  equals(other: JsonNumber): boolean {
    return this.text === other.text || normalForm(this.text) === normalForm(other.text);
  }
}

function normalForm(text: string): string {
  const [mantissa = '', exponent = '0'] = text.split(/e/i);
  const [whole = '', fraction = ''] = mantissa.replace('-', '').split('.');
  const digits = (whole + fraction).replace(/^0+/, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  if (end === 0) return '0';
  // Past this, sums of exponents would round. Such a number equals only its own spelling.
  if (Math.abs(Number(exponent)) > 1e15) return text;
  const power = Number(exponent) - fraction.length + digits.length - end;
  return `${text.startsWith('-') ? '-' : ''}${digits.slice(0, end)}e${power}`;
}

/** Reads the value that begins at `start`, in linear time. Throws a SyntaxError that names the line. */
export function readJsonAt(text: string, start: number, deepest = DEEPEST_JSON): { value: Json; end: number } {
  let at = start;
  const fault = (problem: string): SyntaxError => faultAt(text, at, problem);
  const match = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    if (found !== undefined) at = pattern.lastIndex;
    return found;
  };
  const take = (char: string): boolean => {
    match(SPACE);
    if (text[at] !== char) return false;
    at++;
    return true;
  };

  function restOfString(): string {
    const opening = at - 1;
    while (match(STRING_STOP) === '\\') at++;
    try {
      return JSON.parse(text.slice(opening, at));
    } catch {
      at = opening;
      throw fault('a string is not closed, or holds a bad escape or a control character');
    }
  }

  function members(closing: string, depth: number, readMember: () => void): void {
    if (depth > deepest) throw fault(`it is nested more than ${deepest} deep`);
    if (take(closing)) return;
    do readMember();
    while (take(','));
    if (!take(closing)) throw fault(`expected "," or "${closing}"`);
  }

  function value(depth: number): Json {
    if (take('"')) return restOfString();
    if (take('[')) {
      const items: Json[] = [];
      members(']', depth, () => items.push(value(depth + 1)));
      return items;
    }
    if (take('{')) {
      const entries = new Map<string, Json>();
      members('}', depth, () => {
        if (!take('"')) throw fault('expected a key in double quotes');
        const key = restOfString();
        if (entries.has(key)) throw fault(`the key ${brief(key)} appears twice`);
        if (!take(':')) throw fault('expected ":"');
        entries.set(key, value(depth + 1));
      });
      return entries;
    }
    const word = match(WORD);
    if (word === undefined) throw fault('expected a value');
    return /^[tfn]/.test(word) ? JSON.parse(word) : new JsonNumber(word);
  }

  return { value: value(1), end: at };
}

export function readJson(text: string): Json {
  const { value, end } = readJsonAt(text, 0);
  const extra = text.slice(end).search(/\S/);
  if (extra >= 0) throw faultAt(text, end + extra, 'text follows the value');
  return value;
}

/** Undefined where the reading finds no JSON. */
export function ifJson<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function faultAt(text: string, at: number, problem: string): SyntaxError {
  return new SyntaxError(`${problem} (line ${text.slice(0, at).split('\n').length})`);
}

/** Numbers keep their spelling. With a `margin`, each member has its own line. */
export function writeJson(value: Json, margin?: string): string {
  if (value instanceof JsonNumber) return value.text;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const inner = margin === undefined ? undefined : `${margin}  `;
  const colon = inner ? ': ' : ':';
  const parts = Array.isArray(value)
    ? value.map((item) => writeJson(item, inner))
    : Array.from(value, ([key, item]) => JSON.stringify(key) + colon + writeJson(item, inner));
  const body = inner && parts.length > 0 ? `\n${inner}${parts.join(`,\n${inner}`)}\n${margin}` : parts.join();
  return Array.isArray(value) ? `[${body}]` : `{${body}}`;
}

const BRIEF_CHARS = 160;

/** A value as a message shows it. */
export function brief(value: Json): string {
  const text = writeJson(value);
  return text.length > BRIEF_CHARS ? `${text.slice(0, BRIEF_CHARS).replace(/\p{Surrogate}$/u, '')}…` : text;
}

/** Ordinary values. A number that JavaScript would turn into another whole number is given as its text. */
export function toPlain(value: Json): unknown {
  if (value instanceof JsonNumber) {
    const near = Number(value.text);
    const holds = Number.isFinite(near) && (!Number.isInteger(near) || value.equals(new JsonNumber(String(near))));
    return holds ? near : value.text;
  }
  if (value instanceof Map) return Object.fromEntries(Array.from(value, ([key, item]) => [key, toPlain(item)]));
  return Array.isArray(value) ? value.map(toPlain) : value;
}
