// A program with a prompt, for the `prompt` driver. It takes pastes, and prints what the scripted model answers.
const PROMPT = 'scripted> ';
const KEY = /\x1b\[200~(?<paste>.*?)\x1b\[201~|\x1b\[(?!200~)[\d;]*[A-Za-z~]|[^\x1b]/suy;

const print = (text) => process.stdout.write(text.replaceAll('\n', '\r\n'));
let unread = '';
let draft = '';
let turn;

async function answer(prompt) {
  turn = new AbortController();
  try {
    const body = JSON.stringify({ messages: [{ role: 'user', content: prompt }], tools: [{ name: 'none' }] });
    const response = await fetch(`${process.argv[2]}/v1/messages`, { method: 'POST', body, signal: turn.signal });
    print(`${(await response.json()).content[0].text}\n`);
  } catch {
    print('Interrupted\n');
  }
  turn = undefined;
  print(PROMPT);
}

function press(key, paste) {
  if (key === '\x03') turn?.abort();
  else if (key === '\x15') {
    draft = '';
    print(`\r\x1b[K${PROMPT}`);
  } else if (key === '\r') {
    print('\n');
    answer(draft);
    draft = '';
  } else if (paste !== undefined || !/[\x1b\x7f]/.test(key)) {
    draft += paste ?? key;
    print(paste ?? key);
  }
}

process.stdin.setRawMode(true).setEncoding('utf8');
process.stdin.on('data', (text) => {
  unread += text;
  for (let key = KEY.exec(unread); key; key = KEY.exec(unread)) {
    unread = unread.slice(key[0].length);
    KEY.lastIndex = 0;
    press(key[0], key.groups.paste);
  }
});
print(`\x1b[?2004h${PROMPT}`);
