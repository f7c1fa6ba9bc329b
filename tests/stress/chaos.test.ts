import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { httpCall } from '../../src/client/endpoint.js';
import { Home } from '../../src/system/home.js';
import { newWorld } from '../support/world.js';

// `npm run chaos` is the long run. CHAOS_SEED picks another order of events.
const { messages, hubKills, hostKills } = process.env.CHAOS
  ? { messages: 2000, hubKills: 50, hostKills: 10 }
  : { messages: 400, hubKills: 8, hostKills: 3 };
const seed = Number(process.env.CHAOS_SEED ?? 1);
const NAMES = Array.from({ length: 10 }, (_, n) => `agent${n}`);
// The first two run in a person's terminal, and are never killed.
const WATCHED = NAMES.slice(0, 2);
const SENDERS = 30;
const ROUTING = 'output_routing: { enabled: true }';

const pick = (choices, count, salt) =>
  fc.sample(fc.noBias(fc.constantFrom(...choices)), { seed: seed + salt, numRuns: count });

/** Sends each content to its target while the hub and hosts are killed, and resolves once all have ended. */
async function underChaos(targets: string[], contentOf: (n: number) => string) {
  const messages = targets.length;
  const world = newWorld();
  const windows = WATCHED.map((name) => world.window([world.fakeProfile(name, [], ROUTING)]));
  await Promise.all(NAMES.slice(WATCHED.length).map((name) => world.startFake(name, { yaml: ROUTING })));
  for (const name of WATCHED) await world.agent(name, { status: 'idle' });
  const hub = await world.hub();

  const moments = (count, salt) =>
    pick([0, 1, 2, 3, 4], count, salt).map((jitter, n) => Math.floor(((n + 0.5) * messages) / count) + jitter);
  const hubMoments = moments(hubKills, 1);
  const hostMoments = moments(hostKills, 2);
  const victims = pick(NAMES.slice(WATCHED.length), hostKills, 3);

  const killed = new Set();
  async function killHub() {
    for (;;) {
      await hub.agents();
      const status = await httpCall({ home: new Home(world.home) }, 'GET', '/api/hub').catch(() => undefined);
      if (!status || killed.has(status.pid)) continue;
      killed.add(status.pid);
      return process.kill(status.pid, 'SIGKILL');
    }
  }
  async function killHost(name) {
    process.kill((await world.agent(name)).hostPid, 'SIGKILL');
    await world.agent(name, { status: 'stopped' });
    await world.startFake(name, { yaml: ROUTING });
  }

  // Senders wait for their turn to kill, so that every kill falls among traffic.
  const kills = { hub: Promise.resolve(), host: Promise.resolve() };
  const inTurn = (kind, kill) => {
    kills[kind] = kills[kind].then(kill);
    return kills[kind];
  };
  const results = [];
  let next = 0;
  const sender = async () => {
    for (let n = next++; n < messages; n = next++) {
      const receipt = hub.route({ target: targets[n], content: contentOf(n) });
      if (hostMoments.includes(n)) await inTurn('host', () => killHost(victims[hostMoments.indexOf(n)]));
      if (hubMoments.includes(n)) await inTurn('hub', killHub);
      results[n] = await hub.task((await receipt).tasks[0].id, { wait: true });
    }
  };
  await Promise.all(Array.from({ length: SENDERS }, sender));
  expect(killed.size).toBe(hubKills);

  // The agents' own logs are the witness.
  const typed = NAMES.flatMap((name) => world.inputsOf(name).map((input) => `${name} ${input}`));
  expect(typed.length, 'nothing is typed twice').toBe(new Set(typed).size);
  expect(readFileSync(`${world.home}/logs/hub.log`, 'utf8')).not.toMatch(/hub crashed|transaction was lost/);
  return { hub, windows, victims, results, typed };
}

const KILLS = `${hubKills} kills of the hub and ${hostKills} of hosts`;

test(`${messages} messages survive ${KILLS}`, { timeout: 900_000 }, async () => {
  const targets = pick(NAMES, messages, 0);
  const { windows, victims, results, typed } = await underChaos(targets, (n) => `message ${n}`);
  const sent = new Set(targets.map((name, n) => `${name} message ${n}`));
  expect(
    typed.filter((input) => !sent.has(input)),
    'nothing else is typed',
  ).toEqual([]);

  const unknown = results.filter(({ state }) => state !== 'completed');
  expect(unknown.map(({ error }) => error.code)).toEqual(unknown.map(() => 'OUTCOME_UNKNOWN'));
  for (const name of NAMES) {
    const limit = victims.filter((victim) => victim === name).length;
    expect(unknown.filter(({ to }) => to === name).length, `unknown outcomes at ${name}`).toBeLessThanOrEqual(limit);
  }
  for (const { to, content, reply } of results.filter(({ state }) => state === 'completed')) {
    expect([reply, typed.includes(`${to} ${content}`)]).toEqual([`got: ${content}`, true]);
  }
  for (const { raw } of windows) expect(raw.replace(/\x1b\[\?2004h|fake> |(got: )?message \d+\r*\n/g, '')).toBe('');
  console.log(
    `${results.length - unknown.length} completed, ${unknown.length} of unknown outcome, 0 lost, 0 typed twice`,
  );
});

test(`${messages / 4} jobs, three levels deep, survive ${KILLS}`, { timeout: 900_000 }, async () => {
  const teams = fc.sample(fc.shuffledSubarray(NAMES, { minLength: 4, maxLength: 4 }), { seed, numRuns: messages / 4 });
  const leads = teams.map(([lead]) => lead);
  const { hub, results } = await underChaos(leads, (n) => `job ${n} ${teams[n].slice(1).join(' ')}`);

  // A lost turn fails its own job. The job above is told, and passes that on.
  const broken = results.filter(({ reply }, n) => reply !== `job-done ${n} 3`);
  for (const { error, reply } of broken) expect(error?.code ?? reply).toContain('OUTCOME_UNKNOWN');
  expect(broken.length).toBeLessThanOrEqual(hostKills);
  for (const state of ['submitted', 'working', 'input-required'])
    expect((await hub.history({ state })).tasks, 'none is left open').toEqual([]);
  console.log(`${results.length - broken.length} jobs completed, ${broken.length} with a turn of unknown outcome`);
});
