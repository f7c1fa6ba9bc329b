import type { Task, TaskError } from '../../model/task.js';
import { isRemote } from './remote-origin.js';
import { type Sender, TOKEN } from './sender.js';

/** Whether this authority is from outside the machine. */
export function isOutsider(authority: string): boolean {
  return authority.startsWith(TOKEN) || isRemote(authority);
}

export function isShared({ code }: TaskError): boolean {
  return code === 'SHARED_TURN';
}

/** A turn that the person added to may answer what only they should hear. */
export function redactSharedTurn({ token, authority }: Pick<Sender, 'token' | 'authority'>, task: Task): Task {
  if (!(token || isOutsider(authority)) || !task.warnings.some(isShared)) return task;
  const error = task.error && {
    code: task.error.code,
    message: 'Withheld.',
    data: { original_output: '', severity: 'error' as const },
  };
  const verification = task.verification && {
    verdict: task.verification.verdict,
    source: task.verification.source,
    status: null,
    data: null,
    layers: task.verification.layers.map(({ name, ok }) => ({ name, ok })),
  };
  return { ...task, reply: null, turns: [], result: null, error, verification };
}
