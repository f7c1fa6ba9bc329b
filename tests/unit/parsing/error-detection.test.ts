import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ErrorDetectionError } from '../../../src/model/errors.js';
import type { ErrorPattern } from '../../../src/model/profile.js';
import {
  type DetectOptions,
  detectErrors,
  type ErrorSource,
  errorDetector,
} from '../../../src/parsing/failures/detect.js';
import { readCases } from './cases/read-cases.js';

const patterns: ErrorPattern[] = [
  { pattern: 'API rate limit', code: 'RATE_LIMIT' },
  { pattern: 'context length exceeded|service is down', code: 'CUSTOM' },
  { pattern: '^QuotaError', code: 'QUOTA' },
  { pattern: 'slow disk', code: 'SLOW', severity: 'warning' },
];

/** The code of each finding, or `warning`. */
function found(text: string, source: ErrorSource = 'output'): string[] {
  return detectErrors(text, { source, patterns }).map(({ code, data }) =>
    data.severity === 'error' ? code : 'warning',
  );
}

const cases = readCases<{ name: string; source: ErrorSource; text: string; code: string | null }>('errors.jsonl');

it.each(cases)('case: $name', ({ source, text, code }) => {
  const first = detectErrors(text, { source }).find(({ data }) => data.severity === 'error');
  expect(first?.code ?? null).toEqual(code === '*' ? expect.any(String) : code);
});

describe('in output', () => {
  it.each([
    ['\x1b[31mERROR:\x1b[0m no', 'CLI_ERROR'],
    ['passed: 0, failed: 10', 'EXECUTION_FAILED'],
    ['write failed: 0x80070005', 'EXECUTION_FAILED'],
    ['Build failed: permission denied', 'EXECUTION_FAILED'],
    ['Module not found: x', 'COMMAND_NOT_FOUND'],
    ['memory allocation of 8 bytes failed', 'OUT_OF_MEMORY'],
    ['dial tcp: i/o timeout', 'TIMEOUT'],
    ['Timeout 30000ms exceeded.', 'TIMEOUT'],
    ['Request time out', 'TIMEOUT'],
    ['jq: parse error near x', 'SYNTAX_ERROR'],
    ['sh: 1: foo: not found', 'COMMAND_NOT_FOUND'],
    ['SyntaxError: Unexpected token', 'SYNTAX_ERROR'],
    ['MemoryError', 'OUT_OF_MEMORY'],
    ['curl: (6) Could not resolve host: x', 'NETWORK_ERROR'],
    ['TypeError [ERR_INVALID_ARG_TYPE]: no', 'CLI_ERROR'],
    ['a.c:1:2: error: expected ;', 'CLI_ERROR'],
    ['a.ts(1,2): error TS2304: no', 'CLI_ERROR'],
    ['error[E0308]: mismatched types', 'CLI_ERROR'],
    ["thread 'main' panicked at a.rs:1:2:", 'CLI_ERROR'],
    ['npm ERR! code E404', 'CLI_ERROR'],
    ['cat: x: No such file or directory', 'CLI_ERROR'],
    ['make: *** [all] Error 2', 'EXECUTION_FAILED'],
    ['Traceback (most recent call last):', 'CLI_ERROR'],
    ['Traceback (most recent call last):\n  File "a"\nTimeoutError', 'TIMEOUT'],
    ['Warning: build failed: permission denied', 'warning'],
    ["a.c:1:2: warning: unused variable 'timeout'", 'warning'],
    ['this flag is deprecated', 'warning'],
    ['hit the api RATE limit', 'RATE_LIMIT'],
    ['Error: API rate limit', 'CLI_ERROR'],
    ['QuotaError: none left', 'QUOTA'],
    ['a slow disk', 'warning'],
  ])('%j is %s', (text, code) => expect(found(text)).toEqual([code]));

  it.each([
    'Failed:     0, Passed: 12',
    '0 tests failed',
    'timeout = 30',
    '"timeout": 30,',
    'curl --connect-timeout 5',
    'src/timeout.ts',
    'REQUEST_TIMEOUT',
    'the runtime output',
    'error: null,',
    'onError: handle,',
    'except Exception:',
    'except ValueError:',
    'No syntax errors detected in a.php',
    '✓ reports permission denied',
    '',
  ])('%j only looks like an error', (text) => expect(found(text)).toEqual([]));

  it('gives one entry a line, in order, with the message cut to 200 characters', () => {
    const long = `Error: ${'😀'.repeat(300)}`;
    expect(detectErrors(`warning: a\r\nfine\r\n  ${long}  `)).toEqual([
      { code: 'CLI_ERROR', message: 'warning: a', data: { original_output: 'warning: a', severity: 'warning' } },
      { code: 'CLI_ERROR', message: `Error: ${'😀'.repeat(193)}`, data: { original_output: long, severity: 'error' } },
    ]);
  });
});

describe('in prose', () => {
  it.each([
    ['\n  Error: command not found\nSorry.', 'CLI_ERROR'],
    ['Error: the file is missing', 'CLI_ERROR'],
    ['bash: line 1: foo: command not found', 'COMMAND_NOT_FOUND'],
    ['/bin/sh: permission denied', 'PERMISSION_DENIED'],
    ['Permission denied (publickey).', 'PERMISSION_DENIED'],
    ['Permission denied: the file is read-only', 'PERMISSION_DENIED'],
    ['Timed out waiting for tests', 'TIMEOUT'],
    ['cat: x: No such file or directory', 'CLI_ERROR'],
    ['Timeout after 30 s. The server may be down.', 'TIMEOUT'],
    ['Out of memory', 'OUT_OF_MEMORY'],
    ['Network is unreachable', 'NETWORK_ERROR'],
    ['TypeError: x is not a function', 'CLI_ERROR'],
    ['fatal: not a git repository', 'CLI_ERROR'],
    ['API rate limit exceeded', 'RATE_LIMIT'],
    ['gemini: API rate limit hit, try later', 'RATE_LIMIT'],
    ['Service is down', 'CUSTOM'],
    ['Warning: this deletes the folder', 'warning'],
  ])('%j is %s', (text, code) => expect(found(text, 'prose')).toEqual([code]));

  it.each([
    'Timeout handling is fine as it stands.',
    'Timeout budgets differ.',
    'Timeout: 30 seconds',
    'Timeouts everywhere.',
    'Timeout in a.ts set to 30 s.',
    'Uncaught rejections end the process.',
    'Out of memory errors happen when the heap is full.',
    'Permission denied (publickey) means that the key was refused.',
    'Syntax error fixed.',
    'Syntax error in a.ts is gone.',
    'Connection refused とは、接続が拒否されたという意味です。',
    'Error handling looks good.',
    'Cause: connection refused',
    'fix: timeout in the client',
    'The API rate limit was hit once.',
    'API rate limit is 5,000 an hour.',
    'API rate limits vary.',
    'Done.\nAPI rate limit exceeded',
    '`Error: x` is what it printed.',
    '',
  ])('%j has not failed', (text) => expect(found(text, 'prose')).toEqual([]));
});

it.each([
  { patterns: [{ pattern: '(', code: 'X' }] },
  { patterns: [{ pattern: 'a)(b', code: 'X' }] },
  { patterns: [{ pattern: '(a)\\1', code: 'X' }] },
  { patterns: [{ pattern: '', code: 'X' }] },
  { patterns: [{ pattern: 'a' }] },
  { source: 'stdout' },
])('refuses %j', (options) => {
  expect(() => detectErrors('', options as DetectOptions)).toThrow(ErrorDetectionError);
});

it('keeps no state between readings that stop early', () => {
  const detect = errorDetector([]);
  const [first] = detect('Error: a\nError: b', 'output');
  const [again] = detect('Error: a\nError: b', 'output');
  expect([first?.message, again?.message]).toEqual(['Error: a', 'Error: a']);
});

describe('properties', () => {
  const settings = { seed: 7, numRuns: 200 };
  const line = fc
    .array(fc.oneof(fc.constantFrom(...cases.map(({ text }) => text)), fc.string()))
    .map((parts) => parts.join(' ').replaceAll('\n', ' '));

  it('a warning stays one whatever follows', () => {
    fc.assert(
      fc.property(line, (text) => void expect(found(`Warning: ${text}`)).toEqual(['warning'])),
      settings,
    );
  });

  it('prose is judged by its first line', () => {
    const property = fc.property(line, line, (first, second) => {
      fc.pre(first.trim() !== '');
      expect(found(`${first}\n${second}`, 'prose')).toEqual(found(first, 'prose'));
    });
    fc.assert(property, settings);
  });
});

// Quadratic work on a megabyte would run into the suite's deadline for a hang.
it.each(['a', 'network ', 'a: ', 'failed: 0 ', '\x1b[', 'a\n'])('gets through a megabyte of %j', (piece) => {
  expect(found(`${piece.repeat(2 ** 20 / piece.length)}\nError: end`)).toEqual(['CLI_ERROR']);
});
