import { randomBytes } from 'node:crypto';
import type { Home } from '../home.js';
import { findPaneCredential } from './pane-credential.js';

/** Holds the credential of the agent that a program runs under. Coding CLIs drop variables named like TOKEN or KEY. */
export const AGENT_VARIABLE = 'SYNAPSE_AGENT';
const PREFIX = 'agent.';
/** By the home's folder. A process that has spoken as a pane does not become the owner when that is let go. */
const spokenAs = new Map<string, string>();

export function newCredential(home: Home | null): string {
  return `${PREFIX}${home?.tag ?? 'remote'}.${randomBytes(24).toString('base64url')}`;
}

export function isAgentCredential(text: string): boolean {
  return text.startsWith(PREFIX);
}

/** The credential that this process speaks with. Towards any other home it is no agent. */
export function ownCredential(home: Home): string | undefined {
  const given = process.env[AGENT_VARIABLE];
  const pane = findPaneCredential(home);
  // A tmux server that an agent started hands that agent's variable to all its panes.
  if (given?.startsWith(`${PREFIX}${home.tag}.`) && !pane?.onTerminal) return given;
  if (pane) spokenAs.set(home.dir, pane.credential);
  return spokenAs.get(home.dir);
}
