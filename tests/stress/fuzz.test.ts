// Our own parsers, on seeded soups of their own syntax and on texts built to be slow. A slow case hangs its test.
import { once } from 'node:events';
import { createConnection } from 'node:net';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { detectErrors, findMentions, verifyReport } from '../../dist/index.js';
import { parseFields, readRequest } from '../../src/bridges/request.js';
import { dial } from '../../src/client/dial.js';
import { SynapseError } from '../../src/model/errors.js';
import { Home } from '../../src/system/home.js';
import { MARKERS } from '../../src/verify/report.js';
import { agentOf } from '../support/programs.js';
import { newWorld } from '../support/world.js';

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 1500) };
const LONG = 1_000_000;

const TEXT = [
  ' ',
  '\t',
  '\n',
  '\r\n',
  '\r',
  ':',
  ',',
  '"',
  '\\',
  '\0',
  '\x1b[',
  '\x1b]',
  '\ud83d',
  '\u0301',
  '　',
  'あ',
  'a',
  '1',
];
const MENTION = [
  '@',
  '＠',
  '@codex ',
  '@all',
  '--response ',
  '--priority ',
  '```',
  '~~~',
  '`',
  '> ',
  '- ',
  '**',
  '(',
  '。',
  '、',
];
const ERROR = [
  'Error',
  'error: ',
  'API Error: ',
  '429',
  'rate limit',
  'Traceback (most recent call last):',
  'not found',
  'at ',
  '/',
];
const JSON_BITS = ['{', '}', '[', ']', '{"a":', 'null', '-', '1e', '"\\u'];
const REPORT = [
  ...MARKERS,
  'STATUS: ',
  'SUCCESS',
  'DATA:',
  'CHECKSUM: ',
  'COMMAND: ',
  'EVIDENCE:',
  '```json\n',
  ...JSON_BITS,
];
const INBOX = ['{"type":"QUESTION"', ',"question":', ',"to":', ',"__proto__":', '\ufeff', ...JSON_BITS];

const soupOf = (pieces) => fc.array(fc.constantFrom(...pieces, ...TEXT), { maxLength: 40 }).map((all) => all.join(''));

function readInbox(text: string) {
  try {
    return typeof readRequest(parseFields(Buffer.from(text))).type === 'string';
  } catch (error) {
    return error instanceof SynapseError;
  }
}

const known = ['codex', 'all'];
const PARSERS = {
  mentions: [
    MENTION,
    (text) => findMentions(text, { known }).every(({ target, message }) => known.includes(target) && message),
  ],
  errors: [
    ERROR,
    (text) =>
      ['output', 'prose']
        .flatMap((source) => detectErrors(text, { source }))
        .every(({ code }) => /^[A-Z_]+$/.test(code)),
  ],
  reports: [REPORT, async (text) => (await verifyReport(text)).verdict !== 'verified'],
  'inbox files': [INBOX, readInbox],
};

describe.each(Object.entries(PARSERS))('the parser of %s', (_, [pieces, holds]) => {
  test('gives a sound result or a typed error for any soup', () =>
    fc.assert(
      fc.asyncProperty(soupOf(pieces), async (text) => Boolean(await holds(text))),
      RUNS,
    ));

  test('gets through a megabyte of any repeated pattern', async () => {
    const patterns = fc.sample(
      fc.tuple(soupOf(pieces), fc.constantFrom(...pieces, ...TEXT), fc.constantFrom('', ...pieces, ...TEXT)),
      {
        seed: RUNS.seed,
        numRuns: RUNS.numRuns / 100,
      },
    );
    const texts = [...pieces, ...TEXT].map((piece) => [pieces[0], piece, '']).concat(patterns);
    for (const [start, a, b] of texts)
      expect(await holds(start + (a + b).repeat(LONG / (a + b).length)), JSON.stringify([start, a, b])).toBeTruthy();
  });
});

describe('a wire', () => {
  const odd = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(-1, 0, 1e99, '', 'echo', [], {}));
  const framesOf = (methods, keys) =>
    fc.sample(
      fc.record({
        method: fc.constantFrom(...methods, 'constructor', '__proto__'),
        params: fc.oneof(odd, fc.dictionary(fc.constantFrom(...keys), odd)),
      }),
      { seed: RUNS.seed, numRuns: RUNS.numRuns / 3 },
    );

  test("of a host takes any frames and bytes, and its agent's next answer is exact", async () => {
    const world = newWorld();
    const { hostPid } = await world.start('shell');
    const { peer } = await dial({ home: new Home(world.home) }, {});
    const { traits } = await peer.call('launchOf', { agent: 'shell' }).finally(() => peer.socket.destroy());
    const frames = framesOf(['attach', 'resize', 'output'], ['cols', 'rows', 'data']).map((frame, id) =>
      JSON.stringify({ id, ...frame }),
    );
    const junk = fc.sample(soupOf(JSON_BITS), { seed: RUNS.seed, numRuns: 50 });
    for (const text of [
      frames.join('\n'),
      '{"method":"keys"}',
      'null',
      '['.repeat(LONG),
      'x'.repeat(3 * LONG),
      ...junk,
    ]) {
      const socket = createConnection(traits.socket).on('error', () => {});
      await new Promise((closed) => socket.end(`${text}\n`).resume().once('close', closed));
    }
    expect((await world.ask('shell', 'echo $((6 * 7))')).reply).toBe('42');
    expect((await world.agent('shell')).hostPid).toBe(hostPid);
  });

  test('of the hub answers each call with a result or a typed error, and loses no transaction', async () => {
    const world = newWorld();
    await agentOf(world, 'echo', ({ content }) => content);
    const { pid } = await world.json(['hub', 'status']);
    const { peer } = await dial({ home: new Home(world.home) }, {});
    const methods =
      'route publish task tasks artifacts cancel reply resume retryDead agent screen answer join report state leave createToken revokeToken verifyOn';
    const keys =
      'message envelope id agent text thread limit cursor allow registration credential report seq status checks token';
    const internal = [];
    for (const { method, params } of framesOf(methods.split(' '), keys.split(' ')))
      await peer
        .call(method, params)
        .catch(({ code, message }) => code === 'INTERNAL' && internal.push([method, params, message]));
    await once(peer.socket.destroy(), 'close');
    expect(internal).toEqual([]);
    expect((await world.ask('echo', 'still here')).reply).toBe('still here');
    expect((await world.json(['hub', 'status'])).pid).toBe(pid);
  });
});
