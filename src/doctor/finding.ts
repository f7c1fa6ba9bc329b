import { messageOf } from '../model/errors.js';

/** The result of one check. `absent` is something optional that is not installed. Only a `problem` fails the run. */
export interface Finding {
  check: string;
  status: 'ok' | 'absent' | 'warning' | 'problem';
  detail: string;
  /** What to do about it. */
  advice: string | null;
}

export type Outcome = Omit<Finding, 'check'>;

export const ok = (detail: string): Outcome => ({ status: 'ok', detail, advice: null });
export const absent = (detail: string, advice: string): Outcome => ({ status: 'absent', detail, advice });
export const warning = (detail: string, advice: string): Outcome => ({ status: 'warning', detail, advice });
export const problem = (detail: string, advice: string): Outcome => ({ status: 'problem', detail, advice });

/** Whatever `look` throws is a problem, with this advice. */
export async function examine(check: string, advice: string, look: () => Outcome | Promise<Outcome>): Promise<Finding> {
  try {
    return { check, ...(await look()) };
  } catch (error) {
    return { check, ...problem(messageOf(error), advice) };
  }
}
