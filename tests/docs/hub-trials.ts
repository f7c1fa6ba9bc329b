// The examples about the hub's settings, and about reaching it from elsewhere.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { withPebble } from '../tls/pebble.js';
import { HEALTHY } from '../tls/pki.js';
import { adapted, type Trials } from './reader.js';

// No test listens beyond loopback.
const ON_LOOPBACK = { '0.0.0.0': '127.0.0.1' };

export const HUB_TRIALS: Trials = {
  'docs/settings.md': {
    async '# config.yaml'(text, { world, env, program, sh }) {
      await sh('mkfifo ~/told');
      program('notify-send', 'echo "$1: $2" > ~/told');
      world.file('.a2a/config.yaml', adapted(text, { 8090: 0 }));
      await world.json(['send', 'human', 'Look here'], { env });
      expect(await sh('cat ~/told')).toBe('human: Look here\n');
    },
  },
  'docs/security.md': {
    async 'token create'(text, reader) {
      await reader.standIn('reviewer', undefined, { unit: 'design' });
      expect(await reader.sh(text)).toMatch(/partner.*reviewer.*600/);
      expect(await reader.world.json(['token', 'list'])).toEqual([]);
    },
  },
  'docs/https.md': {
    async 'synapse start claude --https'(text, { sh, agentField, hubField }) {
      const lines = adapted(text, {
        'synapse-claude-8100': agentField('id'),
        'https://localhost:8200': agentField('httpsUrl'),
        'https://localhost:8190': hubField('httpsUrl'),
      });
      expect(await sh(lines)).toMatch(/"status":"ok".*"name":"claude"/s);
    },
    async '--behind-proxy'(text, { world, sh }) {
      for (const line of adapted(text, ON_LOOPBACK).trim().split('\n')) {
        await sh(line);
        const { url } = await world.json(['hub', 'status']);
        expect(await sh(`curl -s -H 'Host: hub.example.com' ${url}/healthz; synapse hub stop`)).toContain('"ok"');
      }
    },
    async '--agree-terms'(text, { world, sh }) {
      const { health } = await withPebble(world);
      await sh(adapted(text, { ...ON_LOOPBACK, 'hub.example.com': 'hub.test' }));
      expect(await health(await world.json(['hub', 'status']))).toMatchObject(HEALTHY);
    },
    async agree_terms(text, { world }) {
      const { acme, health } = await withPebble(world);
      const config = adapted(text, {
        ...ON_LOOPBACK,
        'hub.example.com': 'hub.test',
        'challenge_port: 80': `challenge_port: ${acme.challenge_port}`,
        'https://acme-v02.api.letsencrypt.org/directory': acme.directory,
        'ca_file: ': `ca_file: ${acme.ca_file} `,
      });
      world.file('.a2a/config.yaml', `port: 0\n${config}`);
      expect(await health(await world.json(['hub', 'start']))).toMatchObject(HEALTHY);
    },
    async 'connect({ url'(text, reader) {
      await reader.world.json(['hub', 'start', '--https']);
      await reader.standIn('codex');
      const { httpsUrl, certFile } = await reader.world.json(['hub', 'status']);
      const [token, ca] = [join(reader.world.home, 'token'), certFile].map((file) => readFileSync(file, 'utf8').trim());
      const given = `import { connect } from 'synapse-a2a';\nconst { token, ca, cert, key } = ${JSON.stringify({ token, ca })};`;
      const line = adapted(text, { 'https://hub.example.com:8190': httpsUrl });
      expect(await reader.node(`${given}\n${line}\nconsole.log((await hub.agents())[0].name)`)).toBe('codex\n');
    },
  },
};
