import { expect, test } from 'vitest';
import { errorDetector } from '../../../src/parsing/failures/detect.js';
import { judge } from '../../../src/parsing/failures/verdict.js';
import { newWorld } from '../../support/world.js';

const codeOf = (reply: string, outcome: 'answered' | 'failed' = 'answered') =>
  judge({ kind: 'ended', taskId: 't', outcome, reply }, errorDetector([]), 'output').error?.code;

test.each([
  'user 7: session timeout',
  'raise the default timeout',
  '7|alice|permission denied',
  'timeout|30',
  '2026-01-02 10:00:00 login failed: bob',
  '{"status": "connection refused"}',
  'notes.txt:3:fix the syntax error in the parser',
  'note: timeout',
])('%j fails no task, but names a failure that is known', (line) => {
  expect(codeOf(`first\n${line}`)).toBeUndefined();
  expect(codeOf(line, 'failed')).not.toBe('UNKNOWN_ERROR');
});

test.each([
  ['Parse error: no such table: t', 'SYNTAX_ERROR'],
  ['Runtime error: UNIQUE constraint failed: t.a (19)', 'EXECUTION_FAILED'],
  ['bash: foo: command not found', 'COMMAND_NOT_FOUND'],
  ['sh: 1: foo: not found', 'COMMAND_NOT_FOUND'],
  ["ls: cannot access 'a b': No such file or directory", 'CLI_ERROR'],
  ['ssh: connect to host db port 22: Connection timed out', 'TIMEOUT'],
  ['curl: (6) Could not resolve host: x', 'NETWORK_ERROR'],
  ['Build failed: 2 problems', 'EXECUTION_FAILED'],
  ['java.lang.IllegalStateException: closed', 'CLI_ERROR'],
  ['Uncaught TypeError: x is not a function', 'CLI_ERROR'],
  ['Uncaught 5', 'CLI_ERROR'],
  ['Exception in thread "main" java.lang.Error', 'CLI_ERROR'],
  ['npm ERR! code E404', 'CLI_ERROR'],
  ['make: *** [all] Error 2', 'EXECUTION_FAILED'],
  ["thread 'main' panicked at a.rs:1:2:", 'CLI_ERROR'],
  ['Segmentation fault (core dumped)', 'EXECUTION_FAILED'],
  ['JavaScript heap out of memory', 'OUT_OF_MEMORY'],
])('%j is the report of an error', (line, code) => expect(codeOf(`first\n${line}`)).toBe(code));

test("sqlite3's rows are no errors, and its errors are", async () => {
  const world = newWorld();
  await world.start(world.file('sqlite.yaml', "name: sqlite\ncommand: sqlite3\nidle_regex: '^sqlite> $'"));
  expect(await world.ask('sqlite', "select 'user 7: session timeout';")).toMatchObject({
    state: 'completed',
    reply: 'user 7: session timeout',
  });
  expect((await world.ask('sqlite', 'select * from nowhere;')).state).toBe('failed');
});

test.each([
  ['in plain words, moving up', 'step %s', '\\r\\033[A', 0.25],
  ['at a saved place', 'step %s', '\\0338', 0.25],
  ['once a second', '| Thinking %s', '\\033[F', 1],
])('a spinner above a visible prompt, drawn %s, is not the answer', async (_, frame, back, pause) => {
  const world = newWorld();
  const script = world.file(
    'spin.sh',
    `while printf 'spin> '; read -r line; do
       printf '\\0337'
       for n in 1 2 3; do printf '\\033[J${frame}\\nspin> ' $n; sleep ${pause}; printf '${back}'; done
       printf '\\033[Jthe answer\\n'
     done`,
  );
  await world.start(world.file('spin.yaml', `name: spin\ncommand: sh\nargs: [${script}]\nidle_regex: '^spin> $'`));
  expect(await world.ask('spin', 'go')).toMatchObject({ state: 'completed', reply: 'the answer' });
});
