// Node's REPL for the `node` profile. It marks the prompt, the output and failures with OSC 133.
const repl = require('node:repl');

const aid = process.env.SYNAPSE_MARK;
delete process.env.SYNAPSE_MARK;
const mark = (what) => `\x1b]133;${what};aid=${aid}\x07`;

// Previews would run parts of a message while it is typed.
const server = repl.start({ prompt: `> ${mark('B')}`, preview: false, useGlobal: true, breakEvalOnSigint: true });
const evaluate = server.eval;
const { displayPrompt, writer } = server;
let status = null;

function begin() {
  status = 0;
  process.stdout.write(mark('C'));
}

server.eval = (...args) => {
  begin();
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
  if (status !== null) process.stdout.write(mark(`D;${status}`));
  status = null;
  // The prompt would erase output that does not end with a line feed.
  process.stdout.write(`${' '.repeat(process.stdout.columns)}\r`);
  displayPrompt.apply(server, args);
};

server.defineCommand('run', {
  help: 'Evaluate a JSON string as one input',
  action(json) {
    begin();
    evaluate(`${JSON.parse(json)}\n`, server.context, 'message', (error, value) => {
      if (error) {
        status = 1;
        console.log(`Uncaught ${error.err ?? error}`);
      } else if (value !== undefined) console.log(writer(value));
      server.displayPrompt();
    });
  },
});

server.on('exit', () => process.exit());
