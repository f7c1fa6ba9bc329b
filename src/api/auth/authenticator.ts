import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Hub } from '../../hub/hub.js';
import type { AgentEntry } from '../../hub/state/agent-entry.js';
import { agentSender, guest, owner, type Sender } from '../../hub/state/sender.js';
import { SynapseError } from '../../model/errors.js';
import { isAgentCredential } from '../../system/credentials/credential.js';
import { sha256 } from '../../system/home.js';
import type { Origins } from './origin.js';
import { pageKeyOf, SignIns } from './sign-ins.js';

/** Says, at the time of each call, who a connection is. A token's call is counted against its rate. */
export type Identity = () => Sender;

/** Decides who may come in, and as whom. */
export class Authenticator {
  readonly origins: Origins;
  readonly signIns: SignIns;
  /** No token is asked for. */
  readonly open: boolean;
  readonly #hub: Hub;
  readonly #tokenHash: Buffer;
  readonly #socketConnections = new WeakSet<Socket>();

  constructor(hub: Hub, token: string, auth: boolean, origins: Origins) {
    this.#hub = hub;
    this.#tokenHash = Buffer.from(sha256(token));
    this.open = !auth;
    this.origins = origins;
    this.signIns = new SignIns(hub.home);
  }

  /** A connection on the Unix socket, which only the owner can open. */
  trust(connection: Socket): void {
    this.#socketConnections.add(connection);
  }

  checkOrigin(request: IncomingMessage): void {
    if (!this.#socketConnections.has(request.socket)) this.origins.check(request);
  }

  identify(request: IncomingMessage, project?: string | null, guestLabel?: string): Identity {
    const local: Identity = () => (guestLabel ? guest(guestLabel, project) : owner(project));
    if (!this.open && pageKeyOf(request)) {
      const signedIn: Identity = () => {
        if (this.signIns.holds(request)) return local();
        throw new SynapseError('UNAUTHORIZED', 'This browser is not signed in. `synapse ui` makes a link for that.');
      };
      signedIn();
      return signedIn;
    }
    const bearer = /^Bearer\s+(\S+)/i.exec(request.headers.authorization ?? '')?.[1];
    if (bearer === undefined) {
      if (this.open || this.#socketConnections.has(request.socket)) return local;
    } else if (isAgentCredential(bearer)) {
      this.agent(bearer);
      return () => this.agent(bearer);
    } else if (this.#hub.tokens.issued(bearer)) {
      this.#hub.tokens.bySecret(bearer);
      return () => this.#hub.tokens.admit(bearer);
    } else if (this.open || timingSafeEqual(Buffer.from(sha256(bearer)), this.#tokenHash)) return local;
    throw new SynapseError(
      'UNAUTHORIZED',
      'Send "Authorization: Bearer <token>" with the token that `synapse token` prints. Other ways in: the Unix ' +
        'socket that `synapse hub status` names, or `synapse hub start --no-auth`.',
    );
  }

  /** An agent's credential is never taken for the owner's, whatever is wrong with it. */
  agent(credential: string, taskId?: string): Sender {
    const agent = this.#hub.registry.byCredential(credential);
    if (!agent?.record.running) {
      throw new SynapseError('UNAUTHORIZED', 'This runs under an agent that has stopped. Use a terminal of your own.');
    }
    return agentSender(agent, this.#cause(agent, taskId));
  }

  #cause(agent: AgentEntry, taskId: string | undefined): Sender['cause'] {
    if (taskId === undefined) return agent.open.values().next().value ?? null;
    const task = this.#hub.store.tasks.byId(taskId);
    return task?.agentKey === agent.key ? task : null;
  }
}
