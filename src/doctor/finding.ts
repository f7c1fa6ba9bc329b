import { messageOf } from '../model/errors.js';

/** The result of one check. `absent` is something optional that is not installed. Only a `problem` fails the run. */
export interface Finding {
  check: string;
  status: 'ok' | 'absent' | 'warning' | 'problem';
  detail: string;
  /** What to do about it. */
  advice: string | null;
}

export type Diagnosis = Omit<Finding, 'check'>;

export const ok = (detail: string): Diagnosis => ({ status: 'ok', detail, advice: null });
export const absent = (detail: string, advice: string): Diagnosis => ({ status: 'absent', detail, advice });
export const warning = (detail: string, advice: string): Diagnosis => ({ status: 'warning', detail, advice });
export const problem = (detail: string, advice: string): Diagnosis => ({ status: 'problem', detail, advice });

/** Whatever `look` throws is a problem, with this advice. */
export async function examine(
  check: string,
  advice: string,
  look: () => Diagnosis | Promise<Diagnosis>,
): Promise<Finding> {
  try {
    return { check, ...(await look()) };
  } catch (error) {
    return { check, ...problem(messageOf(error), advice) };
  }
}
