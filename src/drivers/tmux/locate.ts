import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { hasCode, SynapseError } from '../../model/errors.js';

export interface FoundPane {
  socket: string;
  server: string;
  id: string;
  session: string;
  /** The first process in it. */
  pid: number;
  cwd: string;
}

const FIELDS = [
  'pid}-#{start_time',
  'pane_id',
  'session_id',
  'pane_pid',
  'version',
  'socket_path',
  'pane_current_path',
];
const ANSWER_MS = 10_000;

/** Asks the server that tmux itself would pick, or the one on this socket. It starts none. */
export function locatePane(target: string, socket?: string): FoundPane {
  if (target === '') throw new SynapseError('INVALID_INPUT', 'Name a tmux pane, such as %3 or work:1.0.');
  // A final semicolon would end the command.
  const pane = ['-t', target.replace(/;$/, '\\;')];
  // display-message falls back to another pane when the target is wrong. capture-pane fails.
  const check = ['capture-pane', '-p', '-S', '0', '-E', '0', ...pane];
  const describe = ['display-message', '-p', ...pane, FIELDS.map((field) => `#{${field}}`).join('\n')];
  const args = ['-u', ...(socket ? ['-S', socket] : []), ...check, ';', ...describe];
  const { error, status, stdout, stderr } = spawnSync('tmux', args, { encoding: 'utf8', timeout: ANSWER_MS });
  if (hasCode(error, 'ENOENT')) throw new SynapseError('MISSING_PROGRAM', '"tmux" was not found. Install it.');
  if (status !== 0) {
    const why = error?.message ?? stderr.trim();
    const missing = why.startsWith("can't find") ? `There is no tmux pane "${target}"` : 'No tmux server answers';
    throw new SynapseError('NOT_FOUND', `${missing}: ${why}.`);
  }
  const [, server = '', id = '', session = '', pid, version = '', path = '', ...cwd] = stdout.slice(0, -1).split('\n');
  if (/^(?:[12]\.|3\.[01](?!\d))/.test(version))
    throw new SynapseError('UNSUPPORTED', `Adopting a pane needs tmux 3.2 or later, and this server is ${version}.`);
  return { socket: resolve(socket ?? path), server, id, session, pid: Number(pid), cwd: cwd.join('\n') || '/' };
}
