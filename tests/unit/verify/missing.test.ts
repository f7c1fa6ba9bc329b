import { expect, test } from 'vitest';
import { whatIsMissing } from '../../../src/verify/missing.js';

test.each([
  ['pytset', 127, '/bin/sh: 行 1: pytset: コマンドが見つかりません', 'pytset'],
  ['./tset.sh | tail -1', 0, '/bin/sh: line 1: ./tset.sh: No such file or directory', './tset.sh'],
  ['./tset.sh | tail -1', 0, '/bin/sh: ./tset.sh: No such file or directory', './tset.sh'],
  ['./plain.sh | tail -1', 0, '/bin/sh: 1: ./plain.sh: Permission denied', './plain.sh'],
  ['wc -l < out.csv', 1, '/bin/sh: line 1: out.csv: No such file or directory', undefined],
  ['make tset', 2, "make: *** No rule to make target 'tset'.  Stop.", 'tset'],
  ['make', 2, "make: *** No rule to make target 'a.c', needed by 'a.o'.  Stop.", undefined],
  ['python3 -m pytset', 1, '/usr/bin/python3: No module named pytset', 'pytset'],
  ['python3 -m pytest', 2, "E   ModuleNotFoundError: No module named 'app'", undefined],
  ['cargo tset', 101, 'error: no such command: `tset`', 'tset'],
  ['npm test', 1, '  expected: Unknown command: "test"', undefined],
])('`%s` that exits with %i and prints %j lacks %s', (command, exitCode, stderr, word) => {
  expect(whatIsMissing(command, { exitCode, stdout: '', stderr })?.word).toBe(word);
});
