// Real Codex on a subscription whose limit is spent.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { sendJson } from '../../lab/apis/http.mjs';
import { cliEnvironment } from '../../lab/cli.mjs';
import { openTeam, type Seat, type Team } from './team.js';

const MINUTE = 60_000;
const RESET = Math.floor(Date.now() / MINUTE + 120) * MINUTE + 17_000;

let team: Team;
let seat: Seat;
let spent = false;

const gate = createServer((incoming, outgoing) => {
  if (spent && incoming.method === 'POST') {
    const error = { type: 'usage_limit_reached', message: 'Limit reached', plan_type: 'plus', resets_at: RESET / 1000 };
    incoming.resume().on('end', () => sendJson(outgoing, 429, { error }));
    return;
  }
  const { method, headers, url } = incoming;
  const onward = request(team.script.url + url, { method, headers }, (answer) =>
    answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
  );
  incoming.pipe(onward.on('error', () => outgoing.destroy()));
});

const gateUrl = () => `http://127.0.0.1:${gate.address().port}`;

beforeAll(async () => {
  team = await openTeam();
  await once(gate.listen(0, '127.0.0.1'), 'listening');
  seat = await team.seat('codex', {
    arrange(home) {
      const config = join(home, '.codex/config.toml');
      writeFileSync(config, readFileSync(config, 'utf8').replace(team.script.url, gateUrl()));
    },
  });
});
beforeEach(() => team.showOnFailure());
afterAll(async () => {
  await team.close();
  gate.close().closeAllConnections();
});

/** Spends the limit, and leaves a message waiting behind the pause. The service then answers again. */
async function hitLimit() {
  spent = true;
  const { error } = await seat.ask('one more thing');
  const waiting = await seat.send(team.script.cue({ text: 'going on' }));
  await seat.until(({ queued, waitingFor }) => queued === 1 && !!waitingFor?.includes('rate limit'));
  spent = false;
  return { error, waiting };
}

test('the pause lasts until just after the reset, or until a turn typed in the terminal is answered', async () => {
  const { error, waiting } = await hitLimit();
  expect(error.code).toBe('RATE_LIMIT');
  expect(Date.parse(error.data.retry_at) - RESET).toBe(MINUTE - 17_000);
  await seat.say('with another model');
  expect(await team.finished(waiting)).toMatchObject({ state: 'completed', reply: 'going on' });
});

test.each(['running', 'stopped'])('a restart of a %s agent ends the pause', async (status) => {
  const { waiting } = await hitLimit();
  if (status === 'stopped') await team.run('stop', seat.name);
  const env = cliEnvironment('codex', { home: seat.home, workdir: seat.workdir, modelUrl: gateUrl() });
  await team.world.json(['restart', seat.name], { env });
  expect(await team.finished(waiting)).toMatchObject({ state: 'completed', reply: 'going on' });
});
