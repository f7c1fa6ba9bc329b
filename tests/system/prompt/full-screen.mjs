// A full-screen chat: a title, the conversation, a box that never leaves, and a footer. Its cursor is parked.
// With --inline it stays on the normal screen and redraws only the box, as programs built on Ink do.
// With --slow each row of a frame arrives by itself, as over a slow link. With --greet it opens with a question.
import { setTimeout as delay } from 'node:timers/promises';

const inline = process.argv.includes('--inline');
const { stdin, stdout } = process;
const conversation = [];
let draft = '';
let busy = false;
let printed = 0;
let footRows = 0;
/** Set while the program waits for one key. */
let onKey;
let dialog;
let written = Promise.resolve();

function write(frame) {
  if (!process.argv.includes('--slow')) stdout.write(frame);
  else for (const row of frame.split(/(?<=\n)/)) written = written.then(() => delay(3)).then(() => stdout.write(row));
}

function draw() {
  const box = [
    '─'.repeat(30),
    `> ${draft.replaceAll('\n', ' ')}`,
    '─'.repeat(30),
    busy ? 'working, esc stops' : 'ready',
  ];
  const foot = dialog ?? box;
  if (inline) {
    write(`${'\x1b[A\x1b[2K'.repeat(footRows)}${[...conversation.slice(printed), ...foot].join('\n')}\n`);
    [printed, footRows] = [conversation.length, foot.length];
    return;
  }
  const room = stdout.rows - 6;
  const shown = conversation.slice(-room);
  const rows = ['Chat', ...shown, ...Array(room - shown.length).fill(''), ...foot];
  write(`\x1b[H${rows.map((row) => `${row}\x1b[K`).join('\n')}\n\x1b[J`);
}

function key(question) {
  dialog = question;
  draw();
  return new Promise((resolve) => {
    onKey = resolve;
  }).finally(() => {
    dialog = onKey = undefined;
  });
}

async function turn(input) {
  const [word, count] = input.split(' ');
  conversation.push(...input.split('\n').map((line, at) => (at ? `  ${line}` : `${inline ? '>' : 'You:'} ${line}`)));
  busy = true;
  draw();
  if (word === 'lines') {
    for (let line = 1; line <= count; line++) {
      conversation.push(`line ${line}`);
      draw();
      await delay(10);
    }
  } else if (word === 'dump') conversation.push(...Array.from({ length: count }, (_, line) => `row ${line}`));
  else if (word === 'ask') conversation.push(`key: ${JSON.stringify(await key(['Allow it? [y/n]', 'one key']))}`);
  else if (word === 'menu')
    conversation.push(`key: ${JSON.stringify(await key(['Allow it?', '❯ 1. Yes', '  2. No']))}`);
  else if (word === 'hang') {
    await key();
    draft = input;
  } else if (word === 'tell') conversation.push(`@${count} hello from the chat`);
  else conversation.push(`got: ${JSON.stringify(input)}`);
  busy = false;
  draw();
}

stdout.write(`${inline ? '' : '\x1b[?1049h'}\x1b[?2004h`);
let pasting = false;
stdin.setRawMode(true).setEncoding('utf8');
stdin.on('data', (keys) => {
  for (const one of keys.match(/\x1b\[20[01]~|[\s\S]/g)) {
    if (one.length > 1) pasting = one === '\x1b[200~';
    else if (onKey) onKey(one);
    else if (one === '\r' && !pasting) {
      const input = draft;
      draft = '';
      void turn(input);
    } else draft = one === '\x15' ? '' : draft + one;
  }
  draw();
});
if (process.argv.includes('--greet')) await key(['Allow it? [y/n]', 'ready for one key']);
draw();
