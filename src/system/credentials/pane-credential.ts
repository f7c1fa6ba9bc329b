import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../home.js';
import { ProcessTable } from '../process-table.js';
import { ifReadable, isAlive } from '../processes.js';

const FILE = 'pane';

export interface PaneCredential {
  credential: string;
  /** This process is on the pane's own terminal, and not only descended from its program. */
  onTerminal: boolean;
}

/** A program that runs already cannot be given a variable, so its host leaves the credential in the run's folder. */
export function leavePaneCredential(runDir: string, pid: number, credential: string): void {
  writeFileSync(join(runDir, FILE), `${pid} ${credential}`, { mode: 0o600 });
}

/** The credential of the adopted pane that this process runs in. */
export function findPaneCredential(home: Home): PaneCredential | undefined {
  const panes = adoptedPanes(home);
  if (panes.length === 0) return undefined;
  const table = new ProcessTable();
  const sessions = panes.map(({ pid }) => table.get(pid)?.session);
  // Claude Code gives each command a session of its own. A host has left the pane that it was started from.
  for (const { pid, session } of table.lineage(process.pid)) {
    const pane = panes[sessions.indexOf(session)];
    if (pane) return { credential: pane.credential, onTerminal: pid === process.pid };
    if (panes.some(({ host }) => host === pid)) return undefined;
  }
  return undefined;
}

function adoptedPanes(home: Home): { host: number; pid: number; credential: string }[] {
  return (ifReadable(() => readdirSync(home.file('run'))) ?? []).flatMap((name) => {
    const host = Number(name);
    const [pid, credential] =
      (host && ifReadable(() => readFileSync(home.file('run', name, FILE), 'utf8').split(' '))) || [];
    return credential && isAlive(host) ? { host, pid: Number(pid), credential } : [];
  });
}
