import type { Severity } from '../../model/task.js';

/** Every repetition in these expressions is bounded or anchored, so that one endless line takes linear time. */
export interface BuiltInRule {
  code: string;
  severity: Severity;
  pattern: RegExp;
}

function rule(code: string, forms: RegExp[], severity: Severity = 'error'): BuiltInRule {
  return { code, severity, pattern: new RegExp(forms.map(({ source }) => source).join('|'), 'i') };
}

/** The documented table, tried before a profile's own patterns. */
export const TABLE_RULES: readonly BuiltInRule[] = [
  // First, because a warning stays one whatever it goes on to say.
  rule(
    'CLI_ERROR',
    [/^warning:/, /^(?:npm |\[)warn(?:ing)?\b\]?/, /^(?:\S{1,200}:\d{1,9}:|\(node:\d{1,9}\)) \w{0,40}warning:/],
    'warning',
  ),
  rule('CLI_ERROR', [/^error:(?! ?(?:null|nil|none|false|undefined),?$)/]),
  rule('EXECUTION_FAILED', [
    /(?<!(?:^|\s)0 (?:tests )?)failed:(?!\s{0,40}(?:0(?!\w|\.\d)|(?:false|none|null|\[\]),?$))/,
  ]),
  rule('CLI_ERROR', [/(?<!^except [\w.]{0,80})exception:(?! ?(?:null|none),?$)/]),
  rule('COMMAND_NOT_FOUND', [/command not found/, /not found:(?! ?0(?:,|$))/]),
  rule('PERMISSION_DENIED', [/permission denied/, /access denied/]),
  rule('OUT_OF_MEMORY', [/out of memory/, /memory allocation/]),
  // The word alone: not part of an identifier, a flag or a file name, and not given a value.
  rule('TIMEOUT', [
    /(?<![\w./$-])(?:timeout|timed out|time out)(?![\w(/-]|\.\w|["']? ?(?:=|: ?(?:\d|none|null|false)))/,
  ]),
  rule('SYNTAX_ERROR', [/(?<!\b(?:no|0) )(?:syntax|parse) error/]),
  rule('NETWORK_ERROR', [/connection refused/, /network.{0,120}unreachable/]),
  rule('CLI_ERROR', [/deprecated/], 'warning'),
];

/** What runtimes, compilers and shells print besides. Tried last, so that a profile can name these better. */
export const RUNTIME_RULES: readonly BuiltInRule[] = [
  rule('COMMAND_NOT_FOUND', [/^\S{0,80}sh: .{1,200}: not found$/, /is not recognized as an internal or external/]),
  rule('PERMISSION_DENIED', [/\be(?:acces|perm):/, /operation not permitted/]),
  rule('OUT_OF_MEMORY', [/^(?:java\.lang\.outof)?memoryerror(?::|$)/, /cannot allocate memory/]),
  rule('TIMEOUT', [/^(?:uncaught )?[\w.]{0,80}timeout(?:error|expired)(?::|$)/, /\bconnect etimedout/]),
  rule('SYNTAX_ERROR', [/^(?:uncaught )?(?:syntax|indentation)error:/]),
  rule('NETWORK_ERROR', [
    /\b(?:connect|read|getaddrinfo) e(?:connrefused|connreset|notfound)/,
    /could not resolve host/,
    /connection reset by peer/,
  ]),
  rule('EXECUTION_FAILED', [
    /segmentation fault/,
    /\(core dumped\)/,
    /^(?:killed|aborted|bus error)(?:: \d{1,2})?$/,
    /^make(?:\[\d{1,9}\])?: \*\*\*/,
    /^(?:--- fail:|failed \S{1,200}::)/,
  ]),
  rule('CLI_ERROR', [
    /^(?:uncaught )?(?!on_?error)[\w.$]{0,120}(?:error|exception)(?: ?\[\w{1,60}\])?:(?! ?(?:null|nil|none|false|undefined|0),?$)/,
    /^(?:[\w.]{1,120}\.)?(?:assertion|notimplemented|runtime|value|stackoverflow)error$/,
    /^(?:fatal|panic|fatal error|php fatal error|runtime error):/,
    /^uncaught(?::| [^a-z]| (?:\w{0,60}error|exception)\b)/,
    /^exception in thread /,
    /^thread '.{1,200} panicked at /,
    /^npm err(?:!|or )/,
    /^\[(?:error|fatal)\]/,
    /^(?:\S{1,200}(?::| -) )?(?:fatal )?error(?: [a-z]{1,4}\d{3,5})?:(?! ?(?:null|nil|none|false|undefined|0),?$)/,
    /(?<=^|: )no such file or directory/,
  ]),
];

/** What a report may name first: "Build failed:", "Connection timed out", "Module not found:". */
export const SUBJECT =
  /^(?:(?:[a-z]{1,40} ){1,2}(?=failed:|not found:|\(core dumped)|(?:connection|operation|request|read|i\/o) (?=time)|(?:javascript heap|cuda) )/i;

/** A test runner's line for a test that passed. The test's title may well name an error. */
export const PASSED_TEST = /^(?:[✓✔√] |ok \d|PASS |--- PASS: )/;

/** Python opens with this, and names the error only after the stack. */
export const TRACEBACK_HEADING = 'Traceback (most recent call last):';
