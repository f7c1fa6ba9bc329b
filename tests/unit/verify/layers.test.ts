import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { verifyReport } from '../../../src/index.js';
import { endless } from '../../support/endless.js';
import { cause, check, DATA, GOOD, printing, report } from '../../support/reports.js';
import { scratch } from '../settings/scratch.js';

describe('an invalid report', () => {
  test.each<[string, string, RegExp]>([
    ...GOOD.match(/===\w+===/g).map((marker) => [
      `no ${marker}`,
      GOOD.replace(marker, ''),
      `format: .*${marker} is missing`,
    ]),
    ...['STATUS', 'TIMESTAMP', 'COMMAND', 'CHECKSUM'].map((field) => [
      `no ${field}`,
      GOOD.replace(new RegExp(`${field}:.*`), ''),
      `format: .*${field} is missing`,
    ]),
    ['prose alone', 'All tests pass.', /format: .*PROTOCOL_START/],
    ['two reports', `${GOOD}\n${GOOD}`, /format: .*more than one report/],
    ['one of each version', `${GOOD}\n{"version": 2, "status": "SUCCESS"}`, /more than one report/],
    ['markers out of order', GOOD.replace(/(===DATA_START===)(.*)(===DATA_END===)/s, '$3$2$1'), /must come after/],
    ['a second status', report(DATA, { status: 'FAIL', more: ['STATUS: SUCCESS'] }), /STATUS appears more than once/],
    ['an unknown status', report(DATA, { status: 'OK' }), /format: STATUS is "OK"/],
    ['no time', report(DATA, { timestamp: 'today' }), /format: TIMESTAMP/],
    ['30 February', report(DATA, { timestamp: '2025-02-30T10:00:00Z' }), /format: TIMESTAMP/],
    ['25 o’clock', report(DATA, { timestamp: '2025-02-03T25:00:00Z' }), /format: TIMESTAMP/],
    ['changed data', GOOD.replace('123}', '124}'), /integrity: CHECKSUM is "sha256:15a4.*DATA is "sha256:/],
    ['data that is no JSON', report('{\n"a": 1,\n}'), /integrity: DATA is not JSON.*line 3/],
    ['two values', report('{} {}'), /text follows/],
    ['a key given twice', report('{"number": 1, "\\u006eumber": 123}'), /the key "number" appears twice/],
    ['deep nesting', report('['.repeat(2_000_000)), /more than 64 deep/],
    ['an unclosed string', report(`"${'\\"'.repeat(1_000_000)}`), /string is not closed/],
    ['more than 8 MiB', report(`"${'x'.repeat(8 << 20)}"`), /format: .*larger than/],
    [
      'other evidence',
      report(DATA, { evidence: 'RAW_RESPONSE: {\n"number": 7}\nEXIT: 0' }),
      /number is 123, but the evidence has 7/,
    ],
  ])('%s', async (_, text, message) => {
    const verification = await verifyReport(text, { check });
    expect(verification.verdict).toBe('invalid');
    expect(cause(verification)).toMatch(new RegExp(message));
  });
});

describe('claims against output', () => {
  test.each([
    ['{"a": 1}', '{"b": 2, "a": 1.0}', 'verified'],
    ['[1e3, -0, 0.10]', '[1000, 0, 1e-1]', 'verified'],
    ['[]', '[]', 'verified'],
    ['{"a": "\\u00e9"}', '{"a": "é"}', 'verified'],
    [
      '{"id": 9007199254740993}',
      '{"id": 9007199254740992}',
      'hallucination',
      /id is 9007199254740993, .* has 9007199254740992/,
    ],
    ['[1e400]', '[1e401]', 'hallucination'],
    ['[1e9007199254740993]', '[1e9007199254740992]', 'hallucination'],
    ['[0.1]', '[0.10000000000000000001]', 'hallucination'],
    ['{"a": "1"}', '{"a": 1}', 'hallucination'],
    ['{"a": null}', '{}', 'hallucination', /no such key/],
    ['{"__proto__": {"a": 1}}', '{}', 'hallucination'],
    ['{"a": [1]}', '{"a": [1, 2]}', 'hallucination', /DATA\.a has length 1/],
    ['{"a b": [{"c": 2}, 1]}', '{"a b": [{"c": 1}, 2]}', 'hallucination', /DATA\["a b"\]\[0\]\.c is 2, .* has 1/],
    ['{}', '{"a": 1}', 'unverified', /claims nothing/],
    ['{"a": {}, "b": [{}]}', '{"a": {"c": 1}, "b": [{}]}', 'unverified'],
    ['{"stdout": "ok", "exitCode": 0}', 'ok', 'verified'],
    ['{"stdout": "ok"}', 'not ok', 'hallucination'],
    ['{"stdout": "ok", "passed": true}', 'ok', 'unverified', /not JSON/],
    ['["ok"]', 'ok', 'unverified'],
    ['{"a": 2}', '{"a": 1, "a": 2}', 'unverified'],
  ])('%s against %s is %s', async (data, output, verdict, message = undefined) => {
    const verification = await verifyReport(report(data), { check: printing(output) });
    expect(verification.verdict).toBe(verdict);
    if (message) expect(cause(verification)).toMatch(message);
  });

  test('--claim picks one key, which must be there', async () => {
    const text = report('{"issue_data": {"number": 123}, "verification": {"done": true}}');
    expect((await verifyReport(text, { check, claim: 'issue_data' })).verdict).toBe('verified');
    expect((await verifyReport(text, { check })).verdict).toBe('hallucination');
    expect(cause(await verifyReport(text, { check, claim: 'other' }))).toMatch(/nothing under the key "other"/);
  });

  test('only SUCCESS and WARNING can be verified', async () => {
    const verdicts = ['SUCCESS', 'WARNING', 'FAIL', 'HALLUCINATION'].map(
      async (status) => (await verifyReport(report(DATA, { status }), { check })).verdict,
    );
    expect(await Promise.all(verdicts)).toEqual(['verified', 'verified', 'unverified', 'hallucination']);
  });

  test('data never holds a rounded whole number', async () => {
    const { data } = await verifyReport(report('[9007199254740993, 1e400, 1e3, 0.5]'));
    expect(data).toEqual(['9007199254740993', '1e400', 1000, 0.5]);
  });

  test('a report of millions of digits or keys is compared', async () => {
    const keys = Array.from({ length: 200_000 }, (_, index) => `"k${index}":${index}`);
    const file = join(scratch({ 'big.json': `{${keys.join()},"n":1${'0'.repeat(2_000_000)}1}` }), 'big.json');
    const text = report(`{${keys.reverse().join()},"n":1${'0'.repeat(2_000_000)}1.0}`);
    expect((await verifyReport(text, { check: `cat ${file}` })).verdict).toBe('verified');
  });
});

describe('the command', () => {
  test.each([
    [undefined, /Nothing independent/],
    ['no-such-program', /there is no program no-such-program/],
    ['false', /exited with 1/],
    [`sh -c 'echo {\\"message\\":\\"limit\\"}; exit 1'`, /exited with 1/],
    ["sh -c 'kill -9 $$'", /ended by SIGKILL/],
    ['yes', /printed more than/],
  ])('%s leaves it unverified', async (check, message) => {
    const verification = await verifyReport(GOOD, { check, fallback: true });
    expect(verification).toMatchObject({ verdict: 'unverified', source: 'agent' });
    expect(cause(verification)).toMatch(message);
  });

  test('the time limit ends its whole process group', async () => {
    const { command, gone } = endless(scratch({}));
    expect(cause(await verifyReport(GOOD, { check: `sh -c '${command}'`, timeLimit: 2000 }))).toMatch(/time limit/);
    await gone;
  });

  test('a hostile COMMAND never runs', async () => {
    const cwd = scratch({});
    const ran = join(cwd, 'ran');
    writeFileSync(join(cwd, 'tool'), `touch ${ran}; ${check}`);
    const tool = `sh ${join(cwd, 'tool')} view`;
    const options = { allow: [`${tool} *`], fallback: true, cwd };
    const endings = [
      ...[
        '1; touch ran',
        '1;touch',
        '1 && touch ran',
        '1|sh',
        '1 > ran',
        '1>ran',
        '1&',
        '1\ntouch ran',
        '1\rtouch ran',
      ],
      ...['$(touch ran)', '"$(touch ran)"', "'$(touch ran)'", '`id`', '<(id)', '$HOME', "'1; touch ran'", '1\\;id'],
      ...[
        '1 --exec=touch',
        '--exec=touch',
        '-c',
        "'--web'",
        '"-"x',
        '\\-x',
        "''-x",
        "' -x'",
        '+!id',
        "''",
        '',
        '1 2',
        "'1",
      ],
      ...['1\0', '1\x1b[2J', '1'.repeat(200_000)],
    ];
    const others = [`X=1 ${tool} 1`, `env ${tool} 1`, `${tool}er 1`, `/bin/${tool} 1`, 'touch ran'];
    for (const command of [...endings.map((ending) => `${tool} ${ending}`), ...others]) {
      const { verdict, source } = await verifyReport(report(DATA, { command }), options);
      expect([verdict === 'verified', source, existsSync(ran)], command).toEqual([false, 'agent', false]);
    }
    await verifyReport(report(DATA, { command: `${tool} 1` }), { cwd });
    await verifyReport(report(DATA, { command: `${tool} 1` }), { ...options, check });
    expect(existsSync(ran)).toBe(false);
    expect((await verifyReport(report(DATA, { command: `${tool}  "no. 1"` }), options)).verdict).toBe('verified');
    expect(existsSync(ran)).toBe(true);
  });

  test('the check is not expanded', async () => {
    const text = report(JSON.stringify({ stdout: '$(id) * ~ a;b\n' }));
    expect((await verifyReport(text, { check: 'echo $(id) * ~ a;b' })).verdict).toBe('verified');
  });

  test.each([{ check: '' }, { check: 'a | b' }, { check: "a 'b" }, { allow: '* x' }, { timeLimit: 0 }, { check: 1 }])(
    '%j is refused',
    (options) => expect(verifyReport(GOOD, options)).rejects.toMatchObject({ code: 'INVALID_INPUT' }),
  );
});
