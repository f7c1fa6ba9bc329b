// A scripted terminal program with the faults of real ones. It logs every input that it takes.
//
// An input is answered with "got: <input>", unless its first word is one of ACTIONS below.
//   --log FILE        where the inputs go, a line of JSON each
//   --drop-enters N   ignores the first N Enters
//   --no-paste        does not ask for bracketed paste
//   --menu            opens with a menu
//   --always TEXT     answers everything with this; {n} counts the turns
import { appendFileSync, existsSync, watch, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';

const string = { type: 'string' };
const { values: flags } = parseArgs({
  options: {
    log: string,
    'drop-enters': string,
    always: string,
    'no-paste': { type: 'boolean' },
    menu: { type: 'boolean' },
  },
});

const PROMPT = 'fake> ';
const history = [];
let box = '';
let turns = 0;
let entersToDrop = Number(flags['drop-enters'] ?? 0);
let pasting = false;
/** Set during a turn or a dialog, which take the keys. */
let takeKey;

const write = (text) => process.stdout.write(text);
const log = (entry) => flags.log && appendFileSync(flags.log, `${JSON.stringify(entry)}\n`);
const numbered = (tag, from, to) => Array.from({ length: to - from + 1 }, (_, i) => `${tag} ${from + i}\n`).join('');

function say(text) {
  history.push(text);
  write(text);
}

/** Resolves when the test has made the file, and rejects on Ctrl+C. */
function appears(file) {
  return new Promise((resolve, reject) => {
    const end = (settle) => {
      watcher.close();
      settle();
    };
    const watcher = watch(dirname(file), () => existsSync(file) && end(resolve));
    takeKey = (key) => key === '\x03' && end(reject);
    if (existsSync(file)) end(resolve);
  });
}

function dialog(text) {
  write(text);
  let typed = '';
  return new Promise((resolve) => {
    takeKey = (key) => {
      log({ dialogKey: key });
      if (key === '\r') resolve(typed);
      typed += key;
    };
  });
}

const ACTIONS = {
  say: (text) => say(`${text.replaceAll('\\n', '\n')}\n`),
  /** `job 7 b c` asks b for `job 7 c`. The answer `job-done 7 0` comes up again, counting its levels. */
  job(rest) {
    const [number, next, ...others] = rest.split(' ');
    say(next ? `@${next} --response ${['job', number, ...others].join(' ')}\n` : `job-done ${number} 0\n`);
  },
  'job-done'(rest) {
    const [number, levels] = rest.split(' ');
    say(`job-done ${number} ${Number(levels) + 1}\n`);
  },
  async wait(rest) {
    const [file, ...words] = rest.split(' ');
    await appears(file);
    say(`${words.join(' ') || 'released'}\n`);
  },
  async ask() {
    say(`\nanswered ${await dialog('Delete everything? [y/n] ')}\n`);
  },
  async menu() {
    await dialog('Proceed?\n❯ 1. Yes\n  2. No\n');
    say('chosen\n');
  },
  lines(rest) {
    const [tag, count, repaint] = rest.split(' ');
    say(numbered(tag, 1, Number(count)));
    if (repaint) write(`\x1b[2J\x1b[3J\x1b[H${history.join('')}`);
  },
  async halves(file) {
    const wide = 'w'.repeat(150);
    say(numbered(wide, 1, 60));
    process.stdout.once('resize', () => say(`resized to ${process.stdout.columns}\n`));
    await appears(file);
    say(numbered(wide, 61, 120));
  },
  async spin(file) {
    const draw = (top) => write(`\r\x1b[1A\x1b[J${top}\n${PROMPT}`);
    let frame = 0;
    write(`⠋ thinking\n${PROMPT}`);
    const timer = setInterval(() => draw(`${'▖▘▝▗'[frame++ % 4]} frame ${frame}`), 100);
    await appears(file).finally(() => clearInterval(timer));
    write('\r\x1b[1A\x1b[J');
    say('the new answer\n');
  },
  async later(rest) {
    const [file, ...words] = rest.split(' ');
    const watcher = watch(dirname(file), () => {
      if (!existsSync(file) || watcher.done) return;
      watcher.done = true;
      write(`${words.join(' ')}\n${PROMPT}`);
    });
  },
  modes() {
    write('\x1b[?1049h\x1b[>1u\x1b[?1000h\x1b[?1006h\x1b[?1004h\x1b[?25l\x1b[>4;2m');
  },
  env: (name) => say(`${process.env[name]}\n`),
  size: () => say(`${process.stdout.columns}x${process.stdout.rows}\n`),
  suspend() {
    // As real programs do, since a bash above them resets the terminal's mode.
    process.stdin.setRawMode(false);
    process.kill(0, 'SIGTSTP');
    process.stdin.setRawMode(true);
    say('resumed\n');
  },
  die(status) {
    writeSync(1, 'last words\n');
    process.exit(Number(status));
  },
};

async function turn(input) {
  log(input);
  history.push(`${PROMPT}${input}\n`);
  write('\n');
  takeKey = () => {};
  const [, word, rest] = /^(\S*) ?(.*)$/s.exec(input);
  try {
    if (flags.always) ACTIONS.say(flags.always.replace('{n}', ++turns));
    else if (Object.hasOwn(ACTIONS, word)) await ACTIONS[word](rest);
    else say(`got: ${input}\n`);
  } catch {
    // Like Claude Code, it puts an interrupted message back into the box.
    box = input;
  }
  takeKey = undefined;
  write(PROMPT + box);
}

function press(key) {
  if (takeKey) takeKey(key);
  else if (key === '\x1b[200~' || key === '\x1b[201~') pasting = key === '\x1b[200~';
  else if (key === '\x15' || key === '\x03') {
    box = '';
    write(`\r\x1b[K${PROMPT}`);
  } else if (key === '\r' && !pasting) {
    if (entersToDrop-- > 0) return;
    const input = box;
    box = '';
    void turn(input);
  } else if (!key.startsWith('\x1b')) {
    box += key;
    write(key);
  }
}

let unfinished = '';
process.stdin.setRawMode(true).setEncoding('utf8');
process.stdin.on('data', (chunk) => {
  const [, whole, rest = ''] = /^(.*?)(\x1b(?:\[[\d;<]*)?)?$/s.exec(unfinished + chunk);
  unfinished = rest;
  for (const key of whole.match(/\x1b\[[\d;<]*[~\w]|[^\x00-\x1f]+|./gs) ?? []) press(key);
});

if (!flags['no-paste']) write('\x1b[?2004h');
if (flags.menu) await dialog('Choose a theme\n❯ 1. Dark\n  2. Light\n');
takeKey = undefined;
write(PROMPT);
