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
import { KeptReports } from '../../system/report-spool.js';
import type { AgentPorts, Hub } from '../hub.js';
import { type Member, UNREACHED } from '../state/agent-entry.js';
import { runsElsewhere } from '../state/registry.js';

// After the hub starts, agents that were running get this long to come back.
const RETURN_MS = 10_000;
// Meanwhile callers wait this long at most, so that they do not see a running agent as absent.
const SETTLE_MS = 2000;
const HIGHEST_PORT = 65_535;

/** An agent's comings and goings. A run is one life of its host or program. */
export class Runs {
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

  async join(join: Join, link: Peer<AgentMethods>): Promise<Member> {
    if (!this.#hub.registry.byCredential(join.credential)) await this.settling;
    // One at a time: opening a port takes a while, and two joins must not pick the same name.
    const joined = this.#lastJoin.then(() => this.#admit(join, link));
    this.#lastJoin = joined.catch(() => {});
    return joined;
  }

  update(member: Member, state: RunState): void {
    member.state = state;
    member.silent = false;
    if (JSON.stringify(state.relaunch) !== JSON.stringify(member.record.relaunch) && state.relaunch) {
      this.#hub.registry.update(member, { relaunch: state.relaunch });
    }
    this.#hub.touch(member);
  }

  /** The run is over. Its mailbox stays. */
  end(member: Member): void {
    this.#disconnect(member);
    this.giveUpOn(member, `${member.name} went away while it had this task, so nobody knows whether it was done.`);
    this.#hub.registry.update(member, { running: false });
    this.#hub.heartbeats.forget(member);
    this.#hub.answers.stopWaitingFor(member);
    this.#ports.close(member.record.port);
    this.#checkSettled();
    this.#hub.log.info({ agent: member.id }, 'agent stopped');
  }

  /** Takes the reports that the agent left, and fails the rest. None of it is typed again: it may have been done. */
  giveUpOn(member: Member, why: string): void {
    const kept = new KeptReports(this.#hub.home, member.record.run ?? '');
    for (const report of kept.read()) this.#hub.turns.take(member, report);
    this.#hub.store.afterCommit(() => kept.remove());
    member.open.clear();
    for (const task of this.#hub.store.tasks.at('agent', member.key)) {
      this.#hub.ledger.finish(task, 'failed', { error: taskError('OUTCOME_UNKNOWN', why) });
    }
  }

  /** Asks the agent to stop, and resolves once it has. */
  async stop(member: Member, signal: AbortSignal): Promise<void> {
    if (member.remote && member.status !== 'stopped') throw runsElsewhere(member);
    if (member.remote) return;
    const { link } = member;
    const { hostPid } = member.traits;
    if (!link && member.record.running && hostPid !== null && isAlive(hostPid)) throw unreachable(member);
    if (link) {
      link.tell('stop', {});
      await once(link.socket, 'close', { signal });
    }
    await this.#hub.store.write(() => member.record.running && !member.link && this.end(member));
  }

  /** Cuts every agent off without ending its run. */
  disconnectAll(): void {
    for (const member of this.#hub.registry.all()) this.#disconnect(member)?.close();
  }

  /** Tells every agent to stop. It stores nothing, and does not wait for their ends. */
  async dismissAll(): Promise<void> {
    for (const { link } of this.#hub.registry.all()) link?.tell('stop', {});
    await nextTurn();
  }

  expectReturns(): void {
    this.#stopExpecting();
    const endAbsent = (gone: (member: Member) => boolean): void => {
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

  async #admit(join: Join, link: Peer<AgentMethods>): Promise<Member> {
    const { registry, store, turns, mailboxes, retries, log } = this.#hub;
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
      const member = registry.save({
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
      member.link = link;
      const lost = (): void => this.#hub.later(() => member.link === link && this.end(member));
      if (link.socket.destroyed) store.afterCommit(lost);
      else link.socket.once('close', lost);

      if (!returning) retries.resume(member);
      this.update(member, join.state);
      for (const report of join.reports) turns.take(member, report);
      mailboxes.reconcile(member, join.open);
      this.#checkSettled();
      log.info({ agent: member.id, name }, 'agent joined');
      return member;
    });
  }

  async #openPort(
    { port: wanted, firstPort, traits }: Registration,
    heir: Member | undefined,
    returning: boolean,
  ): Promise<number> {
    const others = this.#hub.registry.all().filter((member) => member !== heir);
    const ownerOf = (port: number): Member | undefined => others.find(({ record }) => record.port === port);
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

  #disconnect(member: Member): Peer<AgentMethods> | null {
    const { link } = member;
    member.link = null;
    member.state = UNREACHED;
    return link;
  }

  #absent(): Member[] {
    return this.#hub.registry.all().filter((member) => member.record.running && !member.link);
  }

  #checkSettled(): void {
    if (this.settling && this.#absent().length === 0) this.#settled();
  }
}

export function unreachable({ name }: Member): SynapseError {
  return new SynapseError('AGENT_UNREACHABLE', `${name} does not answer. If it is suspended, type fg in its terminal.`);
}

function idOf({ profile }: AgentTraits, port: number): string {
  return `synapse-${profile}-${port}`;
}
