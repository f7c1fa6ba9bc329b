import { atMost, compare } from '../measuring.mjs';
import { SYNAPSE } from '../stage.mjs';

// It echoes by itself, as a coding CLI does.
const ARGS = ['-e', 'process.stdin.setRawMode(true).pipe(process.stdout); process.stdout.write("ready> ")'];

export async function* measure(stage) {
  const bare = stage.pty('node', ARGS);
  const wrapped = stage.pty('node', [SYNAPSE, stage.profile({ name: 'echo', command: 'node', args: ARGS })]);
  await Promise.all([bare.next('ready> '), wrapped.next('ready> ')]);
  const press = (pty) => () => {
    const echoed = pty.next('k');
    pty.write('k');
    return echoed;
  };
  const works = { synapse: press(wrapped), floor: press(bare) };
  yield {
    work: 'key echo through the wrapper',
    unit: 'ms',
    target: atMost(3),
    ...(await compare(works, { each: 200 })),
  };
}
