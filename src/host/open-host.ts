import { kindOf } from '../drivers/catalog.js';
import { SynapseError } from '../model/errors.js';
import { Host } from './host.js';
import type { ProgramSource } from './program-source.js';
import type { HostSpec } from './spec.js';

/** A host for the spec's program. Only a kind with a terminal loads node-pty and xterm. */
export async function openHost(spec: HostSpec): Promise<Host> {
  return new Host(spec, await sourceOf(spec));
}

async function sourceOf({ profile, pane }: HostSpec): Promise<ProgramSource> {
  if (pane) return (await import('./pane-program.js')).adoptPane(pane, profile);
  const kind = kindOf(profile);
  if (kind.runs === 'terminal') return (await import('./pty-program.js')).ownPty(kind);
  if (kind.runs === 'process') return kind.load();
  throw new SynapseError('UNSUPPORTED', `${profile.name} is ${kind.noun}, so it runs no program.`);
}
