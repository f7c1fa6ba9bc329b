import { randomBytes } from 'node:crypto';
import type { Home } from './home.js';

/** Holds the credential of the agent that a program runs under. Coding CLIs drop variables named like TOKEN or KEY. */
export const AGENT_VARIABLE = 'SYNAPSE_AGENT';
const PREFIX = 'agent.';

export function newCredential(home: Home | null): string {
  return `${PREFIX}${home?.tag ?? 'remote'}.${randomBytes(24).toString('base64url')}`;
}

export function isAgentCredential(text: string): boolean {
  return text.startsWith(PREFIX);
}

/** The credential that this process speaks with. Towards any other home it is no agent. */
export function ownCredential(home: Home): string | undefined {
  const credential = process.env[AGENT_VARIABLE];
  return credential?.startsWith(`${PREFIX}${home.tag}.`) ? credential : undefined;
}
