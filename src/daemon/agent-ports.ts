import type { Server } from 'node:http';
import { createServer } from 'node:net';
import type { AgentPorts } from '../hub/agents/ports.js';
import type { Log } from '../hub/state/log.js';
import type { Home } from '../system/home.js';
import { selfSigned } from '../tls/self-signed.js';
import { type ServerTls, serverTls } from '../tls/server-tls.js';
import { listenOnBoth } from './listeners.js';

const host = '127.0.0.1';

export function agentPorts(
  home: Home,
  log: Log,
  newServer: (tls?: ServerTls) => Server,
  closed: AbortSignal,
): AgentPorts {
  const opened = new Map<number, { settings: string; parts: { close(): unknown }[] }>();

  const close = (port: number): void => {
    for (const part of opened.get(port)?.parts ?? []) part.close();
    opened.delete(port);
  };

  closed.addEventListener('abort', () => [...opened.keys()].forEach(close));

  const open: AgentPorts['open'] = async (port, { id, ssl }) => {
    const settings = JSON.stringify(ssl ? { id, ssl } : null);
    if (opened.get(port)?.settings === settings) return true;
    close(port);
    // A port that is skipped gets no certificate.
    if (ssl && !(await areFree(port))) return false;
    const tls = ssl && (await serverTls(ssl, home.file('certs', id), selfSigned(id, []), log));
    const plain = newServer();
    const secure = tls && newServer(tls);
    opened.set(port, { settings, parts: [plain, secure, tls].filter((part) => part !== undefined) });
    try {
      return await listenOnBoth(port, { server: plain, host }, secure && { server: secure, host });
    } finally {
      if (!plain.listening) close(port);
    }
  };

  return { open, close };
}

async function areFree(port: number): Promise<boolean> {
  const plain = { server: createServer(), host };
  const secure = { server: createServer(), host };
  const free = await listenOnBoth(port, plain, secure);
  for (const { server } of [plain, secure]) server.close();
  return free;
}
