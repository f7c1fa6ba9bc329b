import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Profile } from '../../../src/model/profile.js';
import { loadProfile, type ProfileOptions, profileNames } from '../../../src/settings/profiles.js';
import { refusal, scratch } from './scratch.js';

const SHELL = `
name: shell
command: bash
args: [--rcfile, "\${PROFILE_DIR}/rc"]
env: { A: shell, B: shell }
executes: true
prompt_marks: true
one_line: eval {shell}
busy_regex: busy
capabilities: [run]
output_routing: { ignore_patterns: [one], buffer_delay_ms: 7 }
error_detection: { additional_patterns: [{ pattern: one, code: ONE }] }
`;

function setUp(files: Record<string, string>, env: Record<string, string> = {}): ProfileOptions {
  const cwd = scratch({ 'shipped/shell.yaml': SHELL, ...files });
  return { shippedDir: join(cwd, 'shipped'), userDir: join(cwd, 'user'), cwd, env };
}

function load(text: string, env: Record<string, string> = {}): Profile {
  return loadProfile('p.yaml', setUp({ 'p.yaml': text }, env));
}

it('needs only a name and a command', () => {
  expect(load('name: 00\ncommand: cat')).toStrictEqual({
    name: '00',
    command: 'cat',
    args: [],
    env: {},
    driver: 'prompt',
    first_port: 8140,
    accept: null,
    executes: false,
    capabilities: [],
    instructions: null,
    restart: false,
    prompt_marks: false,
    idle_regex: null,
    busy_regex: null,
    dialog_regex: null,
    draft_regex: null,
    settle_ms: 350,
    one_line: null,
    from_file: null,
    interrupt_key: 'ctrl-c',
    model: '',
    base_url: null,
    key_env: 'OPENAI_API_KEY',
    concurrency: 4,
    memory: 20,
    timeout: 300_000,
    output_routing: { enabled: false, anywhere: false, ignore_patterns: [], buffer_delay_ms: 100 },
    error_detection: { enabled: true, additional_patterns: [] },
    ssl: { enabled: false, auto_generate: true, cert_file: null, key_file: null, ca_file: null, verify_client: false },
  });
});

it('loads the documented example', () => {
  const profile = load(String.raw`
name: mytool
extends: shell             # start from another profile
command: mytool
args: [--quiet]
env: { NO_COLOR: "1" }
driver: prompt             # the default
idle_regex: '(>|❯)\s*$'
accept: [human, claude]    # who may send; the default is everyone
capabilities: [review]
output_routing: { enabled: false, ignore_patterns: [], buffer_delay_ms: 100 }
error_detection:
  enabled: true
  additional_patterns: [{ pattern: API rate limit, code: RATE_LIMIT, severity: error }]
ssl: { enabled: false, auto_generate: true, cert_file: , key_file: , ca_file: , verify_client: false }
`);
  expect(profile).toMatchObject({
    name: 'mytool',
    args: ['--quiet'],
    idle_regex: '(>|❯)\\s*$',
    ssl: { cert_file: null },
  });
});

it('needs a model in place of a command for a model worker', () => {
  expect(load("name: p\ndriver: Model\nmodel: qwen3:8b\nkey_env: ''\nmemory: 0\ntimeout: 90s")).toMatchObject({
    driver: 'model',
    model: 'qwen3:8b',
    key_env: null,
    memory: 0,
    timeout: 90_000,
  });
});

describe('finding a profile', () => {
  const files = {
    'user/Tool.YML': 'name: 道具\ncommand: x',
    'user/Shell.yaml': '',
    'user/._a.yaml': '',
    'user/a.txt': '',
    'dir/bare': 'name: bare\ncommand: x',
  };

  it('takes a name in any case, or a path', () => {
    const options = setUp(files);
    expect(['tool', 'SHELL', 'dir/bare'].map((name) => loadProfile(name, options).name)).toEqual([
      '道具',
      'shell',
      'bare',
    ]);
  });

  it('lists each name once', () => {
    expect(profileNames(setUp(files))).toEqual(['Tool', 'shell']);
    expect(profileNames(setUp({}))).toEqual(['shell']);
  });

  it.each([
    ['shel', 'Did you mean shell?'],
    ['python', 'The profiles are: Tool, shell.'],
    ['gone.yaml', '/gone.yaml'],
  ])('helps with %j', (name, hint) => {
    expect(() => loadProfile(name, setUp(files))).toThrow(refusal('UNKNOWN_PROFILE', hint));
  });
});

describe('extends', () => {
  it('merges maps, replaces lists and adds up patterns', () => {
    const profile = load(`
name: p
extends: shell
env: { B: p }
capabilities: [own]
busy_regex: ''
output_routing: { enabled: yes, ignore_patterns: [two] }
error_detection: { additional_patterns: [{ pattern: two, code: TWO }] }`);
    expect(profile).toMatchObject({
      env: { A: 'shell', B: 'p' },
      capabilities: ['own'],
      busy_regex: null,
      output_routing: { enabled: true, ignore_patterns: ['one', 'two'], buffer_delay_ms: 7 },
      error_detection: { additional_patterns: [{ code: 'ONE' }, { code: 'TWO' }] },
    });
  });

  it('hands on what describes the program only to the same program', () => {
    const using = (command: string): Profile => load(`name: p\nextends: shell\ncommand: ${command}`);
    expect(using('python')).toMatchObject({ args: [], one_line: null, prompt_marks: false, executes: true });
    expect(using('/opt/bash')).toMatchObject({ args: { length: 2 }, one_line: 'eval {shell}', prompt_marks: true });
  });

  it.each([
    ['user/shell.yaml', 'settle_ms: 9'],
    ['user/shell.yaml', 'extends: shell\nsettle_ms: 9'],
    ['mine.yaml', 'name: shell\nsettle_ms: 9'],
  ])('makes %s with %j extend its shipped namesake', (file, text) => {
    expect(loadProfile(file, setUp({ [file]: text }))).toMatchObject({ name: 'shell', command: 'bash', settle_ms: 9 });
  });

  it('reads paths from the file that holds them', () => {
    const options = setUp(
      {
        'a/top.yaml': `name: top\nextends: ../b/base.yml\nenv:\n  TOP: \${PROFILE_DIR}\nssl: { key_file: ~/key }`,
        'b/base.yml': `name: base\nextends: shell\ncommand: \${PROFILE_DIR}/bash\nssl: { cert_file: cert }`,
      },
      { HOME: '/home/me' },
    );
    expect(loadProfile('a/top.yaml', options)).toMatchObject({
      command: join(options.cwd, 'b/bash'),
      args: ['--rcfile', join(options.shippedDir, 'rc')],
      env: { TOP: join(options.cwd, 'a') },
      ssl: { cert_file: join(options.cwd, 'b/cert'), key_file: '/home/me/key' },
    });
  });

  it('refuses a circle', () => {
    const options = setUp({ 'user/a.yaml': 'name: a\nextends: b', 'user/b.yaml': 'name: b\nextends: ./a.yaml' });
    expect(() => loadProfile('a', options)).toThrow(
      refusal('INVALID_FILE', 'b.yaml:2: extends: goes round in a circle'),
    );
  });
});

it.each([
  ['command: x', 'name: is required'],
  ['extends: shell', 'name: is required'],
  ['name: p', 'command: is required'],
  ['name: my tool', "name: is part of an agent's id"],
  ['name: p\nextends: shel', 'p.yaml:2: extends: There is no profile "shel". Did you mean shell?'],
  ['name: p\nidle_regexp: x', 'p.yaml:2: idle_regexp: unknown key; did you mean "idle_regex"?'],
  ['name: p\nidle_regex: (', 'p.yaml:2: idle_regex: "(" is not a valid pattern'],
  ['busy_regex: (?<!a)b', 'lookaround and backreferences are not supported'],
  ['dialog_regex: (?<a>x)\\k<a>', 'lookaround and backreferences are not supported'],
  ['output_routing:\n  ignore_patterns:\n    - a\n    - "["', 'p.yaml:4: output_routing.ignore_patterns[1]:'],
  ['error_detection:\n  additional_patterns:\n    - pattern: a', 'additional_patterns[0].code: is required'],
  ['driver: pty', 'driver: expected one of prompt, claude, codex, gemini'],
  ['name: p\ndriver: model', 'model: is required'],
  ['name: p\ndriver: model\nmodel: m\ncommand: x', 'p.yaml:4: command: a model worker runs no program'],
  ['name: p\nextends: shell\nmodel: o3', 'p.yaml:3: model: needs "driver: model"'],
  ['key_env: gsk_abc123', 'key_env: takes the name of a variable'],
  ['concurrency: 0', 'concurrency: expected a whole number from 1 to 1000'],
  ['timeout: 6m', 'timeout: must lie between 1ms and 5m'],
  ['one_line: eval', 'one_line: must hold {json} or {shell}'],
])('refuses %j', (text, message) => expect(() => load(text)).toThrow(refusal('INVALID_FILE', message)));

it('takes a pattern that only resembles a lookahead', () => {
  expect(load('name: p\ncommand: x\nidle_regex: \\(?=[(?!]\\\\1').idle_regex).toBe('\\(?=[(?!]\\\\1');
});

it('lets the environment beat the profile', () => {
  const env = { SYNAPSE_OUTPUT_ROUTING: 'TRUE', SYNAPSE_ERROR_DETECTION: 'false', SYNAPSE_HTTPS: 'on' };
  expect(load('name: p\ncommand: x\nssl: { enabled: false }', env)).toMatchObject({
    output_routing: { enabled: true },
    error_detection: { enabled: false },
    ssl: { enabled: true },
  });
  expect(() => load('name: shell', { SYNAPSE_HTTPS: 'please' })).toThrow(
    refusal('INVALID_SETTING', 'SYNAPSE_HTTPS: expected true or false, not "please"'),
  );
});
