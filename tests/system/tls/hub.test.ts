import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import WebSocket from 'ws';
import { connect, SSLConfigError } from '../../../dist/index.js';
import { freePort, takePort } from '../../support/ports.mjs';
import { newWorld } from '../../support/world.js';
import { certificate, curl, DAY, HEALTHY, portIn, stored, tokenOf } from './pki.js';

const startHub = (world, ...flags) => world.json(['hub', 'start', ...flags]);

async function agentsAt(options) {
  const hub = await connect(options);
  return hub.agents().finally(() => hub.close());
}

async function expectRefusal(options, cause: RegExp) {
  const error = await agentsAt(options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SSLConfigError);
  expect(error.message).toMatch(cause);
}

describe('hub start --https', () => {
  test('serves HTTP calls, the library and events on the port + 100', async () => {
    const world = newWorld();
    const { url, httpsUrl, certFile } = await startHub(world, '--https');
    expect([portIn(httpsUrl), certFile]).toEqual([portIn(url) + 100, join(world.home, 'certs/hub/server.crt')]);
    const [token, ca] = [await tokenOf(world), readFileSync(certFile)];
    const remote = await connect({ url: httpsUrl, token, ca });
    world.onClose(() => remote.close());
    await remote.serve({ name: 'echo' }, ({ content }) => `got ${content}`);

    const guest = (await world.json(['token', 'create', 'guest', '--agent', 'echo'])).token;
    const call = ['--cacert', certFile, '-d', '{"target":"echo","message":"hi"}', `${httpsUrl}/api/messages?wait=true`];
    const as = (secret, ...more) => curl(world, '-H', `Authorization: Bearer ${secret}`, ...more, ...call);
    expect(JSON.parse((await as(guest)).stdout).tasks).toMatchObject([{ from: 'guest', reply: 'got hi' }]);
    expect((await as(token, '-H', `Origin: ${httpsUrl}`)).code).toBe(0);
    expect((await curl(world, ...call)).stdout).toContain('UNAUTHORIZED');
    for (const header of ['Host: evil.example', `Origin: ${httpsUrl.replace('https', 'http')}`])
      expect((await as(token, '-H', header)).stdout).toContain('FORBIDDEN');

    const events = new WebSocket(`${httpsUrl.replace('https', 'wss')}/api/events?after=0`, {
      ca,
      headers: { authorization: `Bearer ${token}` },
    });
    world.onClose(() => events.terminate());
    expect(JSON.parse((await once(events, 'message'))[0])).toMatchObject({ seq: 1 });
  });

  test('comes back from a crash with the same flags, ports and certificate', async () => {
    const world = newWorld();
    const flags = ['--https', '--host', '127.0.0.2', '--domain', 'Hub.Test'];
    const { pid, ...before } = await startHub(world, ...flags);
    const { subjectAltName, fingerprint } = stored(before.certFile);
    expect(subjectAltName).toBe('DNS:localhost, IP Address:127.0.0.1, IP Address:127.0.0.2, DNS:hub.test');
    expect(await startHub(world, ...flags)).toMatchObject({ pid });
    expect((await world.run(['hub', 'start', '--https'])).stderr).toContain('CONFLICT');

    process.kill(pid, 'SIGKILL');
    await world.json(['list']);
    expect(await world.json(['hub', 'status'])).toMatchObject(before);
    expect(stored(before.certFile).fingerprint).toBe(fingerprint);
    const resolve = ['--resolve', `hub.test:${portIn(before.httpsUrl)}:127.0.0.2`];
    expect(await curl(world, '--cacert', before.certFile, ...resolve, `${before.httpsUrl}/healthz`)).toMatchObject(
      HEALTHY,
    );
  });

  test('takes a port of its own, and starts nothing when that one is taken', async () => {
    const world = newWorld();
    const port = await freePort();
    const { release } = await takePort(world, port);
    expect(await world.run(['hub', 'start', '--https-port', String(port)])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`PORT_TAKEN: Port ${port} `),
    });
    expect((await world.run(['hub', 'status'])).code).toBe(1);
    release();
    expect(portIn((await startHub(world, '--https-port', String(port))).httpsUrl)).toBe(port);
  });

  test('with a wrong key starts no hub', async () => {
    const world = newWorld();
    const [one, other] = [await certificate(world), await certificate(world)];
    expect(await world.run(['hub', 'start', '--cert', one.certFile, '--key', other.keyFile])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/SSL_CONFIG.*does not belong/),
    });
    expect((await world.run(['hub', 'status'])).code).toBe(1);
  });
});

describe('the library', () => {
  test('names what is wrong with a server, and never tries HTTP', async () => {
    const world = newWorld();
    const own = await certificate(world, { names: ['localhost'] });
    const { url: plain, httpsUrl } = await startHub(world, ...own.flags);
    const [token, ca, url] = [await tokenOf(world), own.cert, httpsUrl.replace('127.0.0.1', 'localhost')];
    expect(await agentsAt({ url, token, ca })).toEqual([]);
    await expectRefusal({ url, token }, /not trusted/);
    await expectRefusal({ url, token, ca: (await certificate(world)).cert }, /not trusted/);
    await expectRefusal({ url, token, ca: own.certFile }, /content of a PEM file/);
    await expectRefusal({ url: httpsUrl, token, ca }, /for another name.*127\.0\.0\.1/);
    await expectRefusal({ url: plain.replace('http', 'https'), token, ca }, /does not speak TLS/);
    await expectRefusal({ url: plain, token, ca }, /not an https URL/);
    await expect(agentsAt({ url: httpsUrl.replace('https', 'http') })).rejects.toThrow(/serves HTTPS/);
  });

  test.each([
    [{ from: -2 * DAY, until: -DAY }, /has expired/],
    [{ from: DAY, until: 2 * DAY }, /not valid yet/],
  ])('sends nothing to a server whose certificate is out of date: %j', async (dates, cause) => {
    const world = newWorld();
    const { cert, key } = await certificate(world, dates);
    const requests = [];
    const server = createServer({ cert, key }, ({ url }) => requests.push(url)).listen(0, '127.0.0.1');
    world.onClose(() => server.close());
    await once(server, 'listening');
    await expectRefusal({ url: `https://127.0.0.1:${server.address().port}`, token: 'secret', ca: cert }, cause);
    expect(requests).toEqual([]);
  });

  test('presents a client certificate, and names what is wrong with it', async () => {
    const world = newWorld();
    const issuer = await certificate(world, { authority: true });
    const { httpsUrl: url, certFile } = await startHub(world, '--client-ca', issuer.certFile);
    const hub = { url, token: await tokenOf(world), ca: readFileSync(certFile) };
    const { cert, key } = await certificate(world, { issuer });
    expect(await agentsAt({ ...hub, cert: new TextEncoder().encode(cert), key })).toEqual([]);
    await expect(agentsAt({ ...hub, cert, key, token: undefined })).rejects.toMatchObject({ code: 'UNAUTHORIZED' });
    await expectRefusal(hub, /requires a client certificate/);
    await expectRefusal({ ...hub, cert }, /go together/);
    await expectRefusal({ ...hub, cert, key: issuer.key }, /key does not belong/);
    const old = await certificate(world, { issuer, from: -2 * DAY, until: -DAY });
    await expect(agentsAt({ ...hub, cert: old.cert, key: old.key })).rejects.toThrow(/client certificate.*expired/);
    await world.logged(/CERT_HAS_EXPIRED/);
  });
});

describe('beyond loopback', () => {
  test.each([
    ['--host 0.0.0.0', /SSL_CONFIG.*needs TLS/],
    ['--host ::', /needs TLS/],
    ['--host 0', /needs TLS/],
    ['--host 127.0.0.1.example.test', /needs TLS/],
    ['--host 0.0.0.0 --https --no-auth', /needs tokens/],
    ['--host 0.0.0.0 --behind-proxy --no-auth', /needs tokens/],
    ['--behind-proxy --no-auth', /needs tokens/],
    ['--domain hub.test --no-auth', /needs tokens/],
    ['--domain https://hub.test', /no scheme/],
  ])('hub start %s is refused', async (flags, cause) => {
    const world = newWorld();
    const refused = await world.run(['hub', 'start', ...flags.split(' ')]);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
    expect((await world.run(['hub', 'status'])).code).toBe(1);
  });

  test('the same holds for config.yaml, and for a hub that a command starts', async () => {
    const world = newWorld('host: 0.0.0.0\nssl: {enabled: true}');
    const refused = await world.run(['list'], { env: { ...world.env, SYNAPSE_AUTH: 'false' } });
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('needs tokens') });
  });

  test('behind a proxy, the public name counts as HTTPS and still needs a token', async () => {
    const world = newWorld();
    const { url, httpsUrl } = await startHub(world, '--behind-proxy', '--domain', 'hub.test');
    expect(httpsUrl).toBeNull();
    const token = `Authorization: Bearer ${await tokenOf(world)}`;
    const call = async (...headers) =>
      (await curl(world, ...headers.flatMap((header) => ['-H', header]), `${url}/api/agents`)).stdout;
    expect(await call(token, 'Host: hub.test', 'Origin: https://hub.test')).not.toContain('error');
    expect(await call(token, 'Host: hub.test', 'Origin: http://hub.test')).toContain('FORBIDDEN');
    expect(await call(token, 'Host: other.test', 'X-Forwarded-Host: hub.test')).toContain('FORBIDDEN');
    expect(await call('Host: hub.test')).toContain('UNAUTHORIZED');
  });
});
