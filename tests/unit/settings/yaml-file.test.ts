import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { boolean, duration, integer } from '../../../src/settings/scalars.js';
import { readYamlFile } from '../../../src/settings/yaml-file.js';
import { refusal, scratch } from './scratch.js';

const schema = z
  .strictObject({
    name: z.string(),
    args: z.array(z.string()),
    env: z.record(z.string(), z.string()),
    on: boolean,
    count: integer(1),
    wait: duration,
    steps: z.array(z.strictObject({ agent: z.string(), prompt: z.string().optional() })),
  })
  .partial();

function read(content: string | Buffer): z.infer<typeof schema> {
  return readYamlFile(join(scratch({ 'a.yaml': content }), 'a.yaml'), schema);
}

it.each([
  [
    'args: [00, 010, 1.10, no, --port, 8080, 0x1F, null, ~]',
    { args: ['00', '010', '1.10', 'no', '--port', '8080', '0x1F', 'null', '~'] },
  ],
  ['env: {A: 1, 00: TRUE, B: , C: ""}', { env: { A: '1', '00': 'TRUE', C: '' } }],
  ['on: Yes', { on: true }],
  ['on: "OFF"', { on: false }],
  ['count: 10_000\nwait: 1.5s', { count: 10_000, wait: 1500 }],
  ['name:\nargs: ~\nenv: null', {}],
  ['args:\n  - a\n  -\n  - ""', { args: ['a', ''] }],
  ['', {}],
  ['name: a\ron: true\r', { name: 'a', on: true }],
  ['---\n# nothing\n', {}],
  ['\uFEFFname: |\r\n  a\r\n  b\r\non: true\r\n', { name: 'a\nb\n', on: true }],
  ['steps:\n- &a {agent: x}\n- {<<: *a, prompt: y}', { steps: [{ agent: 'x' }, { agent: 'x', prompt: 'y' }] }],
])('reads %j', (text, value) => expect(read(text)).toStrictEqual(value));

it.each([
  ['on: true\nnmae: x', 'a.yaml:2: nmae: unknown key; did you mean "name"?'],
  ['colour: x', 'a.yaml:1: colour: unknown key; the keys here are name, args'],
  ['steps:\n  - agent: a\n  - prompt: b\n    agnet: c', 'a.yaml:4: steps[1].agnet: unknown key; did you mean "agent"?'],
  ['steps:\n  -\n  - agent: a\n  - prompt: b', 'a.yaml:4: steps[1].agent: is required'],
  ['\non: maybe', 'a.yaml:2: on: expected true or false, not "maybe"'],
  ['count: 0', 'count: expected a whole number of 1 or more'],
  ['count: 1,000', 'count: expected a whole number'],
  ['wait: 30', 'wait: expected a duration such as'],
  ['args: -a -b', 'args: expected a list'],
  ['name: [a]', 'name: expected text'],
  ['- a', 'a.yaml:1: expected keys with values'],
  ['name: a\nname: b', 'a.yaml:2: not valid YAML'],
  ['env:\n\tA: b', 'a.yaml:2: not valid YAML'],
  ['name: !important x', 'a.yaml:1: not valid YAML'],
  ['name:\u00a0a\non: true', 'a.yaml:1: not valid YAML: a key takes a plain colon and space'],
  ['args:\n  - a:\u00a0b\n    c: d', 'a.yaml:2: not valid YAML: a key takes a plain colon and space'],
  ['```yaml\nname: a\n```', 'remove the Markdown code fence'],
  [`args: [\${PROFILE_DIR}/a]`, 'put quotes around'],
  ['name: *nowhere', 'not valid YAML'],
  [Buffer.from('\uFEFFname: a', 'utf16le'), 'UTF-8'],
])('refuses %j', (content, message) => expect(() => read(content)).toThrow(refusal('INVALID_FILE', message)));

it('names a file that is not there', () => {
  expect(() => readYamlFile(join(scratch({}), 'b.yaml'), schema)).toThrow(refusal('INVALID_FILE', 'b.yaml'));
});

it('keeps whatever looks like a number as it was typed', () => {
  const property = fc.property(fc.stringMatching(/^[+-]?\d[\d._exo]{0,8}$/), (name) => {
    expect(read(`name: ${name}`)).toEqual({ name });
  });
  fc.assert(property, { seed: 7, numRuns: 50 });
});
