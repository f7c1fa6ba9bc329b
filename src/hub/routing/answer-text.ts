// The words in which an agent gets the answers to its messages.
import type { Task } from '../../model/task.js';
import { isShared } from '../state/redaction.js';

const OPENING_CHARS = 80;

/** A program knows its question by the correlation id, and gets a single answer as it is. */
export function answersForProgram(tasks: Task[]): string {
  return tasks.map((task) => (tasks.length === 1 ? outcome(task) : `## ${task.to}\n${outcome(task)}`)).join('\n\n');
}

/** A model never saw the ids of its mentions, so each answer quotes how its question began. */
export function answersForModel(tasks: Task[], stillOut: Task[]): string {
  const answers = tasks.map((task) => `## ${question(task)}\n${outcome(task)}`);
  const rest =
    stillOut.length > 0
      ? [`Still out, and coming later:\n${stillOut.map((task) => `- ${question(task)}`).join('\n')}`]
      : [];
  return [...answers, ...rest].join('\n\n');
}

function question({ to, id, content }: Task): string {
  const characters = [
    ...content
      .slice(0, 10 * OPENING_CHARS)
      .replace(/\s+/g, ' ')
      .trim(),
  ];
  const opening = characters.slice(0, OPENING_CHARS).join('');
  return `${to}, on "${opening}${characters.length > OPENING_CHARS ? '…' : ''}" (task ${id})`;
}

function outcome({ state, reply, error, warnings, verification, to, id }: Task): string {
  const verdict = verification ? `\n\n(Checked by Synapse: ${verification.verdict}.)` : '';
  if (state === 'completed' && reply === null && warnings.some(isShared))
    return `(The reply of ${to} is withheld, since someone else added to its turn.)${verdict}`;
  if (state === 'completed') return (reply || `(${to} finished and said nothing.)`) + verdict;
  return `Your message to ${to} (task ${id}) ended as ${state}. ${error?.code}: ${error?.message}`;
}
