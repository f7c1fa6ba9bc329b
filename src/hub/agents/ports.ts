import { HTTPS_PORT_OFFSET } from '../../model/agent.js';
import { messageOf, SynapseError } from '../../model/errors.js';
import type { AgentTraits, Registration } from '../../protocol/rpc.js';
import type { AgentEntry } from '../state/agent-entry.js';
import type { Log } from '../state/log.js';
import type { Registry } from '../state/registry.js';

const HIGHEST_PORT = 65_535;

/** The listeners on the agents' ports. */
export interface AgentPorts {
  /** False when another program has the port, or with `ssl` the one for HTTPS. Throws for TLS settings that cannot be used. */
  open(port: number, agent: { id: string; ssl: AgentTraits['ssl'] }): Promise<boolean>;
  close(port: number): void;
}

interface Uses {
  log: Log;
  registry: Registry;
  ports: AgentPorts;
}

/** Gives each running agent a port of its own, which is also part of its id. */
export class PortChooser {
  readonly #uses: Uses;

  constructor(uses: Uses) {
    this.#uses = uses;
  }

  async open(
    { port: wanted, firstPort, traits }: Registration,
    heir: AgentEntry | undefined,
    returning: boolean,
  ): Promise<number> {
    const others = this.#uses.registry.all().filter((agent) => agent !== heir);
    const ownerOf = (port: number): AgentEntry | undefined => others.find(({ record }) => record.port === port);
    const open = async (port: number): Promise<boolean> =>
      !ownerOf(port) && (await this.#uses.ports.open(port, { id: agentId(traits, port), ssl: traits.ssl }));

    // A run keeps its id, which its program has been told, even when the port was lost while the hub was down.
    if (heir && returning) {
      const fault = await open(heir.record.port).then(
        (opened) => !opened && 'another program has taken its port',
        messageOf,
      );
      if (fault) this.#uses.log.error({ agent: heir.id }, fault);
      return heir.record.port;
    }
    if (wanted !== null) {
      if (await open(wanted)) return wanted;
      const user = ownerOf(wanted) ? `the agent ${ownerOf(wanted)?.name}` : 'another program';
      throw new SynapseError(
        'PORT_TAKEN',
        `Port ${wanted}${traits.ssl ? `, or ${wanted + HTTPS_PORT_OFFSET} for HTTPS,` : ''} belongs to ${user}. Choose another, or leave --port out.`,
      );
    }
    if (heir && (await open(heir.record.port))) return heir.record.port;
    for (let port = firstPort; port <= HIGHEST_PORT; port++) if (await open(port)) return port;
    throw new SynapseError('PORT_TAKEN', `No port from ${firstPort} up is free.`);
  }

  close(port: number): void {
    this.#uses.ports.close(port);
  }
}

export function agentId({ profile }: AgentTraits, port: number): string {
  return `synapse-${profile}-${port}`;
}
