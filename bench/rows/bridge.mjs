import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compare, expectReply } from '../measuring.mjs';
import { SYNAPSE } from '../stage.mjs';

const ADDED_MS = 50;

// The floor asks the same agent through the library, so the difference is what the bridge adds.
export async function* measure(stage) {
  const hub = await stage.connect();
  await hub.serve({ name: 'echo', groups: ['team'] }, ({ content }) => content);
  const env = { ...stage.env, SYNAPSE_HOME: stage.home };
  const bridge = stage.own(spawn(process.execPath, [SYNAPSE, 'bridge', stage.dir], { env, cwd: stage.dir }));
  await once(bridge.stderr, 'data');
  const outbox = join(stage.dir, 'claude_outbox');
  const watcher = watch(outbox, (_, name) => name.endsWith('.json') && watcher.emit('answer', name));
  stage.onClose(() => watcher.close());

  const works = {
    async synapse(n) {
      const file = { type: 'QUESTION', sender: 'bench', target: 'team', question: String(n) };
      writeFileSync(join(stage.dir, 'claude_inbox', `${n}.json`), JSON.stringify(file));
      const [name] = await once(watcher, 'answer');
      expectReply({ reply: JSON.parse(readFileSync(join(outbox, name), 'utf8')).answer }, String(n));
    },
    floor: async (n) => expectReply(await hub.ask('echo', String(n)), String(n)),
  };
  const target = { text: `< floor + ${ADDED_MS} ms`, holds: (synapse, floor) => synapse < floor + ADDED_MS };
  yield { work: 'ask by dropping a file', unit: 'ms', target, ...(await compare(works, { each: 30 })) };
}
