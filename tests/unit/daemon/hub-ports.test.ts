import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { checkExposure } from '../../../src/daemon/exposure.js';
import { openHubPorts } from '../../../src/daemon/hub-ports.js';
import { loadConfig } from '../../../src/settings/config.js';

/** Notes the address that it is asked to listen on, and takes loopback in its place. */
function confined(asked: string[]) {
  const server = createServer();
  const listen = server.listen.bind(server);
  server.listen = ({ host, port }) => {
    asked.push(host);
    return listen({ host: '127.0.0.1', port });
  };
  onTestFinished(() => void server.close());
  return server;
}

test.each([
  [{ ssl: { enabled: true } }, '127.0.0.1'],
  [{ ssl: { enabled: true }, behind_proxy: true }, '127.0.0.1'],
  [{ behind_proxy: true }, '0.0.0.0'],
])('on every address with %j, plain HTTP listens on %s', async (flags, plainHost) => {
  const config = loadConfig('no-such-file', { SYNAPSE_PORT: '0' }, { host: '0.0.0.0', ...flags });
  checkExposure(config);
  const [plain, secure] = [[], []];
  await openHubPorts(config, undefined, confined(plain), flags.ssl && confined(secure));
  expect([plain.at(-1), secure.at(-1)]).toEqual([plainHost, flags.ssl && '0.0.0.0']);
});
