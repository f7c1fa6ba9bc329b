import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { HTTPS_PORT_OFFSET, PROGRAM_PROFILE } from '../../model/agent.js';
import { messageOf, SynapseError } from '../../model/errors.js';
import { taskError } from '../../model/task.js';
import type { Peer } from '../../protocol/peer.js';
import type { AgentMethods, AgentTraits, Join, Registration, RunState } from '../../protocol/rpc.js';
import { afterAwake } from '../../system/awake.js';
import { sha256 } from '../../system/home.js';
import { isAlive } from '../../system/processes.js';
import { ReportSpool } from '../../system/report-spool.js';
import type { AgentPorts, Hub } from '../hub.js';
import { type AgentEntry, UNREACHED } from '../state/agent-entry.js';
import { runsElsewhere } from '../state/registry.js';

// After the hub starts, agents that were running get this long to come back.
const RETURN_MS = 10_000;
// Meanwhile callers wait this long at most, so that they do not see a running agent as absent.
const SETTLE_MS = 2000;
const HIGHEST_PORT = 65_535;

/** An agent's comings and goings. A run is one life of its host or program. */
export class AgentSessions {
  /** Set while agents are expected back. */
  settling: Promise<void> | undefined;
  readonly #hub: Hub;
  readonly #ports: AgentPorts;
  #settled: () => void = () => {};
  #stopExpecting: () => void = () => {};
  #lastJoin: Promise<unknown> = Promise.resolve();

  constructor(hub: Hub, ports: AgentPorts) {
    this.#hub = hub;
    this.#ports = ports;
  }

  async join(join: Join, link: Peer<AgentMethods>): Promise<AgentEntry> {
    if (!this.#hub.registry.byCredential(join.credential)) await this.settling;
    // One at a time: opening a port takes a while, and two joins must not pick the same name.
    const joined = this.#lastJoin.then(() => this.#admit(join, link));
    this.#lastJoin = joined.catch(() => {});
    return joined;
  }

  update(agent: AgentEntry, state: RunState): void {
    agent.state = state;
    agent.silent = false;
    if (JSON.stringify(state.relaunch) !== JSON.stringify(agent.record.relaunch) && state.relaunch) {
      this.#hub.registry.update(agent, { relaunch: state.relaunch });
    }
    this.#hub.markDirty(agent);
  }

  /** The run is over. Its mailbox stays. */
  end(agent: AgentEntry): void {
    this.#disconnect(agent);
    this.giveUpOn(agent, `${agent.name} went away while it had this task, so nobody knows whether it was done.`);
    this.#hub.registry.update(agent, { running: false });
    this.#hub.heartbeats.forget(agent);
    this.#hub.responses.stopWaitingFor(agent);
    this.#ports.close(agent.record.port);
    this.#checkSettled();
    this.#hub.log.info({ agent: agent.id }, 'agent stopped');
  }

  /** Takes the reports that the agent left, and fails the rest. None of it is typed again: it may have been done. */
  giveUpOn(agent: AgentEntry, why: string): void {
    const kept = new ReportSpool(this.#hub.home, agent.record.run ?? '');
    for (const report of kept.read()) this.#hub.reports.take(agent, report);
    this.#hub.store.afterCommit(() => kept.remove());
    agent.open.clear();
    for (const task of this.#hub.store.tasks.at('agent', agent.key)) {
      this.#hub.lifecycle.finish(task, 'failed', { error: taskError('OUTCOME_UNKNOWN', why) });
    }
  }

  /** Asks the agent to stop, and resolves once it has. */
  async stop(agent: AgentEntry, signal: AbortSignal): Promise<void> {
    if (agent.remote && agent.status !== 'stopped') throw runsElsewhere(agent);
    if (agent.remote) return;
    const { link } = agent;
    const { hostPid } = agent.traits;
    if (!link && agent.record.running && hostPid !== null && isAlive(hostPid)) throw unreachable(agent);
    if (link) {
      link.tell('stop', {});
      await once(link.socket, 'close', { signal });
    }
    await this.#hub.store.write(() => agent.record.running && !agent.link && this.end(agent));
  }

  /** Cuts every agent off without ending its run. */
  disconnectAll(): void {
    for (const agent of this.#hub.registry.all()) this.#disconnect(agent)?.close();
  }

  /** Tells every agent to stop. It stores nothing, and does not wait for their ends. */
  async dismissAll(): Promise<void> {
    for (const { link } of this.#hub.registry.all()) link?.tell('stop', {});
    await nextTurn();
  }

  expectReturns(): void {
    this.#stopExpecting();
    const endAbsent = (gone: (agent: AgentEntry) => boolean): void => {
      if (!this.#absent().some(gone)) return;
      // A failure loads the registry again, which comes back here.
      this.#hub.store.write(() => this.#absent().filter(gone).map(this.end, this)).catch(() => {});
    };
    if (this.#absent().length === 0) return;
    this.#stopExpecting = afterAwake(RETURN_MS, () => endAbsent(() => true));
    if (this.settling) return;
    this.settling = new Promise((resolve) => {
      const timer = setTimeout(() => this.#settled(), SETTLE_MS).unref();
      this.#settled = () => {
        clearTimeout(timer);
        this.settling = undefined;
        resolve();
      };
    });
    setImmediate(() => endAbsent(({ traits }) => traits.hostPid !== null && !isAlive(traits.hostPid)));
  }

  async #admit(join: Join, link: Peer<AgentMethods>): Promise<AgentEntry> {
    const { registry, store, reports, dispatcher, retries, log } = this.#hub;
    const { registration, credential } = join;
    const returning = registry.byCredential(credential);
    const { name, heir } = returning?.record.running
      ? { name: returning.name, heir: returning }
      : registry.claim(returning ? { ...registration, name: returning.name } : registration);
    const port = await this.#openPort(registration, heir, heir === returning);

    return store.write(() => {
      if (heir?.record.running && heir !== returning) this.giveUpOn(heir, `${name} was replaced by a new run.`);
      if (heir) this.#disconnect(heir)?.socket.destroy();
      if (heir && heir.record.port !== port) this.#ports.close(heir.record.port);
      const agent = registry.save({
        key: heir?.key ?? null,
        id: idOf(registration.traits, port),
        name,
        named: registration.name !== null,
        port,
        traits: registration.traits,
        relaunch: registration.traits.profile === PROGRAM_PROFILE ? null : (heir?.record.relaunch ?? null),
        run: sha256(credential),
        running: true,
        lastReport: returning?.record.lastReport ?? 0,
        pause: heir?.record.pause ?? null,
      });
      agent.link = link;
      const lost = (): void => this.#hub.later(() => agent.link === link && this.end(agent));
      if (link.socket.destroyed) store.afterCommit(lost);
      else link.socket.once('close', lost);

      if (!returning) retries.resume(agent);
      this.update(agent, join.state);
      for (const report of join.reports) reports.take(agent, report);
      dispatcher.reconcile(agent, join.open);
      this.#checkSettled();
      log.info({ agent: agent.id, name }, 'agent joined');
      return agent;
    });
  }

  async #openPort(
    { port: wanted, firstPort, traits }: Registration,
    heir: AgentEntry | undefined,
    returning: boolean,
  ): Promise<number> {
    const others = this.#hub.registry.all().filter((agent) => agent !== heir);
    const ownerOf = (port: number): AgentEntry | undefined => others.find(({ record }) => record.port === port);
    const open = async (port: number): Promise<boolean> =>
      !ownerOf(port) && (await this.#ports.open(port, { id: idOf(traits, port), ssl: traits.ssl }));

    // A run keeps its id, which its program has been told, even when the port was lost while the hub was down.
    if (heir && returning) {
      const fault = await open(heir.record.port).then(
        (opened) => !opened && 'another program has taken its port',
        messageOf,
      );
      if (fault) this.#hub.log.error({ agent: heir.id }, fault);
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

  #disconnect(agent: AgentEntry): Peer<AgentMethods> | null {
    const { link } = agent;
    agent.link = null;
    agent.state = UNREACHED;
    return link;
  }

  #absent(): AgentEntry[] {
    return this.#hub.registry.all().filter((agent) => agent.record.running && !agent.link);
  }

  #checkSettled(): void {
    if (this.settling && this.#absent().length === 0) this.#settled();
  }
}

export function unreachable({ name }: AgentEntry): SynapseError {
  return new SynapseError('AGENT_UNREACHABLE', `${name} does not answer. If it is suspended, type fg in its terminal.`);
}

function idOf({ profile }: AgentTraits, port: number): string {
  return `synapse-${profile}-${port}`;
}
