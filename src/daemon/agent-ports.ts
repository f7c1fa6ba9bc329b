import type { Server } from 'node:http';
import { listen } from '../api/servers.js';
import type { AgentPorts } from '../hub/hub.js';

export function agentPorts(newServer: () => Server): AgentPorts {
  const servers = new Map<number, Server>();
  return {
    async open(port) {
      if (servers.has(port)) return true;
      const server = newServer();
      if (await listen(server, { port, host: '127.0.0.1' })) servers.set(port, server);
      return servers.has(port);
    },
    close(port) {
      servers.get(port)?.close();
      servers.delete(port);
    },
  };
}
