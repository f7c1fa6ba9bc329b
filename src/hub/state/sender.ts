import { HUMAN, SYSTEM } from '../../model/agent.js';
import type { Viewpoint } from '../../model/targets.js';
import type { TokenRecord } from '../../store/tokens.js';
import type { AgentEntry, Cause } from './agent-entry.js';

export const GUEST = 'guest:';
export const TOKEN = 'token:';

/** Who is speaking. Authority comes from the connection; the name is only a label. */
export interface Sender {
  authority: string;
  name: string;
  /** The agent that hears how the message ended. */
  agent: AgentEntry | null;
  project: string | null | undefined;
  cause: Cause | null;
  token?: TokenRecord;
}

export function owner(project?: string | null): Sender {
  return { authority: HUMAN, name: HUMAN, agent: null, project, cause: null };
}

export function agentSender(agent: AgentEntry, cause: Cause | null): Sender {
  return { authority: agent.authority, name: agent.name, agent, project: agent.traits.project, cause };
}

/** A program on the owner's connection that asks for less than the owner's rights, such as an MCP client. */
export function guest(label: string, project: string | null | undefined): Sender {
  return { authority: GUEST + label, name: label, agent: null, project, cause: null };
}

export function tokenSender(token: TokenRecord): Sender {
  return { authority: TOKEN + token.id, name: token.name, agent: null, project: undefined, cause: null, token };
}

export function system(cause: Cause | null): Sender {
  return { authority: SYSTEM, name: SYSTEM, agent: null, project: undefined, cause };
}

export function isOwner(sender: Sender): boolean {
  return sender.authority === HUMAN;
}

export function viewpoint(sender: Sender): Viewpoint<AgentEntry> {
  return { project: sender.project, speaker: sender.agent, seesAllProjects: isOwner(sender) || !sender.agent };
}
