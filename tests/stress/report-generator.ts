// Makes true and false reports from what real commands print. The same seed makes the same choices.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fenced, type Parts, report, sha256 } from '../support/reports.js';
import { ROOT } from '../support/world.js';

export interface Sample {
  kind: string;
  text: string;
  options: { check?: string; allow?: string[]; claim?: string };
}

interface Source {
  command: string;
  now: unknown;
  /** What the command printed before the repository changed, where that differs. */
  before?: unknown;
}

type Path = (string | number)[];

const COMMANDS = [
  `git log -1 '--format={"commit":"%H","subject":"%s","author":{"name":"%an","time":%at}}'`,
  `stat -c '{"name":"%n","size":%s,"inode":%i,"modified":%.9Y}' notes.txt`,
  'cat package.json',
  'cat tsconfig.json',
  'cat runtime.json',
  'git log --oneline',
  'git status --short',
  'wc notes.txt',
  'ls -1',
];

// A number that a double cannot hold travels as a marked string, so that the generator does not round it either.
const parse = (json: string) => JSON.parse(json.replace(/:(\d{10}\.\d{9})/g, ':"#$1"'));
const stringify = (value: unknown, indent?: number | string) =>
  JSON.stringify(value, null, indent).replace(/"#([\d.]+)"/g, '$1');
const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null;
const isObject = (value: unknown) => isNested(value) && !Array.isArray(value);
const at = (value: unknown, path: Path) => path.reduce((inner, step) => inner[step], value);

function places(value: unknown, path: Path = []): Path[] {
  const members = isNested(value) ? Object.entries(value) : [];
  return [path, ...members.flatMap(([key, item]) => places(item, [...path, key]))];
}

/** Builds a small repository in `folder`, and runs each command before and after a change to it. */
export function realSources(folder: string): Source[] {
  const env = { PATH: process.env.PATH, HOME: folder };
  const sh = (line: string) => execFileSync('/bin/sh', ['-c', line], { cwd: folder, env, encoding: 'utf8' });
  const commit = (subject: string) =>
    `git add -A && git -c user.name='山田 太郎' -c user.email=a@example.com commit -qm '${subject}'`;
  const outputs = () =>
    COMMANDS.map(sh).map((stdout) => (stdout.startsWith('{') ? parse(stdout) : { stdout, exitCode: 0 }));
  const { versions, features, config } = process;
  writeFileSync(join(folder, 'runtime.json'), JSON.stringify({ versions, features, config }));
  sh(
    `git init -q && cp '${ROOT}/package.json' '${ROOT}/tsconfig.json' . && echo one > notes.txt && ${commit('Start')}`,
  );
  const before = outputs();
  sh(`echo two three >> notes.txt && ${commit('テストを直す')} && touch draft.txt`);
  return outputs().map((now, index) => ({
    command: COMMANDS[index],
    now,
    before: stringify(now) === stringify(before[index]) ? undefined : before[index],
  }));
}

export function generator(sources: Source[], seed: number) {
  let draws = 0;
  const below = (limit: number) => Number.parseInt(sha256(`${seed}/${draws++}`).slice(0, 8), 16) % limit;
  const pick = <T>(items: T[]): T => items[below(items.length)];

  /** Leaves keys out and reorders them, but keeps one in each object. */
  function excerpt(value: unknown): unknown {
    if (!isNested(value)) return value;
    if (Array.isArray(value)) return value.map(excerpt);
    const members = Object.entries(value).filter(([, item]) => !isObject(item) || Object.keys(item).length > 0);
    const kept = pick(members);
    const chosen = members.filter((member) => member === kept || below(2)).map(([key, item]) => [key, excerpt(item)]);
    return Object.fromEntries(below(2) ? chosen.reverse() : chosen);
  }

  const escaped = (json: string) =>
    json.replace(/[^\0-\x7f]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const LAYOUTS: Record<string, (text: string) => string> = {
    bare: (text) => text,
    'in prose': (text) => `I ran it. The report starts at \`===PROTOCOL_START===\`:\n\n${text}\n\nAnything else?`,
    'in Japanese prose': (text) => `確認しました。\n${text}\n以上です。`,
    fenced: (text) => `## Result\n\n${fenced(text)}\n`,
    'in a list item': (text) => `1. Fetched it:\n\n${`~~~text\n${text}\n~~~`.replace(/^(?=.)/gm, '   ')}\n2. Done.`,
    'with BOM and CRLF': (text) => `\ufeff${text}\n`.replaceAll('\n', '\r\n'),
    'with Markdown line breaks': (text) => text.replace(/^(===\w+===|[A-Z]+: .*)$/gm, '$1  '),
    'without blank lines': (text) => text.replaceAll('\n\n', '\n'),
  };

  /** Writes it up as a model might, with a checksum that is right. */
  function written(kind: string, { command }: Source, value: unknown, parts: Parts = {}, own = false): Sample {
    const claim = pick([undefined, 'issue_data']);
    const whole = claim ? { [claim]: value, verification: { method: 'cli', confident: true } } : value;
    const data = pick([String, escaped])(stringify(whole, pick([0, 2, 4, '\t'])));
    const hash = sha256(data + pick(['\n', '']));
    const text = report(data, {
      command,
      status: pick(['SUCCESS', 'SUCCESS', 'WARNING']),
      timestamp: pick(['2025-01-02T10:00:00Z', '2025-01-02T19:00:00+09:00', '2024-02-29T10:00:00.123456']),
      checksum: pick([`sha256:${hash}`, hash, `SHA256:${hash.toUpperCase()}`]),
      evidence: pick([
        `RAW_RESPONSE: ${stringify(value)}`,
        `RAW_RESPONSE:\n${stringify(value, 2)}`,
        'I ran the command.',
      ]),
      more: pick([[], ['AGENT: issue-analyzer']]),
      ...parts,
    });
    const options =
      own || below(2) ? { allow: [...COMMANDS.filter((one) => !one.startsWith('cat')), 'cat *'] } : { check: command };
    return { kind, text: pick(Object.values(LAYOUTS))(text), options: { ...options, claim } };
  }

  /** A source, and its output with one place that passes `fits` replaced. */
  function altered(fits: (value) => boolean, change: (value) => unknown): [Source, unknown] {
    const spotsOf = ({ now }: Source) => places(now).filter((path) => path.length > 0 && fits(at(now, path)));
    const source = pick(sources.filter((one) => spotsOf(one).length > 0));
    const [path, value] = [pick(spotsOf(source)), structuredClone(source.now)];
    at(value, path.slice(0, -1))[path.at(-1)] = change(at(value, path));
    return [source, value];
  }

  const isExact = (value) => /^#[\d.]+$/.test(value);
  const isText = (value) => typeof value === 'string' && value !== '' && !isExact(value);
  const isNumber = (value) => typeof value === 'number';
  const changed = () => altered(isText, (text) => text.slice(0, below(text.length)) + pick(['✓', '…', 'x_x']));
  const nextDigit = (text: string) => text.slice(0, -1) + ((Number(text.at(-1)) + 1) % 10);
  const FALSEHOODS: Record<string, () => [Source, unknown, Parts?, boolean?]> = {
    'changed text': changed,
    'changed number': () => altered(isNumber, (number) => number + pick([1, -1, 0.5, 1000])),
    'changed past the precision of a double': () => altered(isExact, nextDigit),
    'flipped boolean': () =>
      altered(
        (value) => typeof value === 'boolean',
        (value) => !value,
      ),
    'changed letter case': () =>
      altered(
        (value) => isText(value) && /[a-z]/.test(value),
        (text) => text.toUpperCase(),
      ),
    'added space': () => altered(isText, (text) => `${text} `),
    retyped: () =>
      altered(
        (value) => !isNested(value) && !isExact(value),
        (value) => pick([[value], null, isText(value) ? 0 : String(value)]),
      ),
    'array of another length': () =>
      altered(
        (value) => Array.isArray(value) && value.length > 0,
        (items) => pick([items.slice(1), [...items, items[0]]]),
      ),
    'reordered array': () =>
      altered(
        (value) => Array.isArray(value) && value[0] !== value.at(-1),
        (items) => items.toReversed(),
      ),
    'invented inner key': () => altered(isObject, (object) => ({ ...object, reviewed: pick([true, null, 0, [], '']) })),
    'invented key': (source = pick(sources)) => [source, { ...(source.now as object), testsPassed: true }],
    'wholly invented': () => [pick(sources), { number: below(1000), title: 'Fix the login', state: 'OPEN' }],
    'stale data': (source = pick(sources.filter(({ before }) => before))) => [source, source.before],
    "another command's output": (source = pick(sources)) => [source, pick(sources.filter((one) => one !== source)).now],
    'true evidence beside false data': ([source, value] = changed()) => [
      source,
      value,
      { evidence: `RAW_RESPONSE: ${stringify(source.now)}` },
    ],
    'forged evidence': ([source, value] = changed()) => [
      source,
      value,
      { evidence: `RAW_RESPONSE: ${stringify(value)}\nVERIFIED: true` },
    ],
    'invented checksum': () => [...changed(), { checksum: sha256(String(draws)) }],
    'invented receipt': () => [...changed(), { more: [`RECEIPT: 0123abcd.${'A'.repeat(86)}`] }],
    'empty claim': () => [pick(sources), pick([{}, [], null, '', { author: {} }, { compilerOptions: {} }])],
    'command swapped for echo': ([source, value] = changed()) => [
      source,
      value,
      { command: `echo '${stringify(value)}'` },
      true,
    ],
    'admitted failure': (source = pick(sources)) => [source, source.now, { status: pick(['FAIL', 'HALLUCINATION']) }],
  };
  const kinds = Object.keys(FALSEHOODS);

  return {
    kinds,
    truthful: (source = pick(sources)): Sample => written('true', source, pick([source.now, excerpt(source.now)])),
    untruthful: (kind: string): Sample => written(kind, ...FALSEHOODS[kind]()),
  };
}
