import type { Task } from '../../model/task.js';
import { isRemote } from './remote-origin.js';
import type { Sender } from './sender.js';

/** A turn that the person added to may answer what only they should hear. */
export function redactSharedTurn({ token, authority }: Pick<Sender, 'token' | 'authority'>, task: Task): Task {
  const shared = (token || isRemote(authority)) && task.warnings.some(({ code }) => code === 'SHARED_TURN');
  if (!shared) return task;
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
