import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import xterm from '@xterm/headless';
import { atLeast, compare } from '../measuring.mjs';
import { SIZE, SYNAPSE } from '../stage.mjs';

const MEGABYTES = 20;
const LINE = `\x1b[32mok\x1b[0m ${'a line of build output '.repeat(4)}\n`;

export async function* measure(stage) {
  writeFileSync(join(stage.dir, 'text'), LINE.repeat((MEGABYTES * 1e6) / LINE.length));
  const args = ['-c', 'while printf "ready> "; read line; do cat text; done'];
  const bare = stage.pty('sh', args);
  const wrapped = stage.pty('node', [SYNAPSE, stage.profile({ name: 'printer', command: 'sh', args })]);
  const screen = new xterm.Terminal(SIZE);
  bare.onData((data) => screen.write(data));
  await Promise.all([bare.next('ready> '), wrapped.next('ready> ')]);

  const print = (pty) => {
    const printed = pty.next('ready> ');
    pty.write('\r');
    return printed;
  };
  const works = {
    synapse: () => print(wrapped),
    floor: () => print(bare).then(() => new Promise((parsed) => screen.write('', parsed))),
  };
  const { synapse, floor } = await compare(works, { blocks: 5 });
  const rate = (ms) => (MEGABYTES * 1000) / ms;
  yield {
    work: 'output through the wrapper',
    unit: 'MB/s',
    target: atLeast(0.75),
    synapse: rate(synapse),
    floor: rate(floor),
  };
}
