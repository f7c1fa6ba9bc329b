// A stand-in for GitHub on loopback, and a `gh` that hands it its arguments.
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname } from 'node:path';
import { json } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import type { World } from '../../support/world.js';

/** `beforePull` runs when a pull request has been taken and is not yet acknowledged. */
export async function openGitHub(world: World, issue: object, beforePull: () => Promise<void>) {
  const labels: string[] = [];
  const pulls: object[] = [];
  const server = createServer(async (request, response) => {
    const { positionals, values } = parseArgs({ args: (await json(request)) as string[], strict: false });
    const command = positionals.slice(0, 2).join(' ');
    if (command === 'issue view') return response.end(JSON.stringify(issue));
    if (command === 'issue edit') labels.push(String(values['add-label']));
    if (command !== 'pr create') return response.end();
    pulls.push({ ...values });
    await beforePull();
    response.end(`https://github.example/pull/${pulls.length}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.onClose(() => server.close().closeAllConnections());
  const gh = world.file(
    'bin/gh',
    `#!/usr/bin/env node
fetch('http://127.0.0.1:${server.address().port}', { method: 'POST', body: JSON.stringify(process.argv.slice(2)) })
  .then((response) => response.text()).then(console.log);`,
  );
  chmodSync(gh, 0o755);
  return { bin: dirname(gh), labels, pulls };
}
