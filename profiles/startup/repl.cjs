// Node's REPL for the `node` profile. It marks the prompt, the output and failures with OSC 133.
const repl = require('node:repl');
const { PassThrough } = require('node:stream');

const RUN = '.run "';
const aid = process.env.SYNAPSE_MARK;
delete process.env.SYNAPSE_MARK;
const mark = (what) => `\x1b]133;${what};aid=${aid}\x07`;

const { stdin, stdout } = process;
const keys = Object.assign(new PassThrough(), {
  isTTY: true,
  setRawMode(raw) {
    this.isRaw = stdin.setRawMode(raw).isRaw;
  },
});
const server = repl.start({
  input: keys,
  output: stdout,
  prompt: `> ${mark('B')}`,
  useGlobal: true,
  breakEvalOnSigint: true,
});
const { eval: evaluate, displayPrompt } = server;
/** Of the input being evaluated, or null between inputs. */
let status = null;

server.eval = (...args) => {
  // Tab completion and previews evaluate too, but only a submitted line ends with a line feed.
  if (args[0].endsWith('\n')) {
    status = 0;
    stdout.write(mark('C'));
  }
  evaluate(...args);
};

// What is thrown never reaches the callback of `eval`. The REPL notes it here, for `_error`.
let lastError;
Object.defineProperty(server, 'lastError', {
  get: () => lastError,
  set(error) {
    lastError = error;
    if (status === 0) status = error?.code === 'ERR_SCRIPT_EXECUTION_INTERRUPTED' ? 130 : 1;
  },
});

server.displayPrompt = (...args) => {
  // The prompt would erase output that does not end with a line feed. A row of spaces moves past it.
  if (status !== null) stdout.write(`${mark(`D;${status}`)}${' '.repeat(stdout.columns)}\r`);
  status = null;
  displayPrompt.apply(server, args);
};

function runMessage(line) {
  status = 0;
  stdout.write(`${line}\n${mark('C')}`);
  const done = (error, value) => {
    if (error) status = 1;
    if (error || value !== undefined) console.log(error ? `Uncaught ${error.err ?? error}` : server.writer(value));
    server.displayPrompt();
  };
  try {
    evaluate(`${JSON.parse(line.slice(RUN.length - 1))}\n`, server.context, 'message', done);
  } catch (error) {
    done(error);
  }
}

// A message goes round the line editor, which measures the whole line again for every character.
let message = null;
stdin.setEncoding('utf8').on('data', (chunk) => {
  if (message === null && !chunk.startsWith(RUN)) {
    keys.write(chunk);
    return;
  }
  const end = chunk.indexOf('\r');
  message = (message ?? '') + (end < 0 ? chunk : chunk.slice(0, end));
  if (end < 0) return;
  const line = message;
  message = null;
  runMessage(line);
  keys.write(chunk.slice(end + 1));
});

server.on('exit', () => process.exit());
