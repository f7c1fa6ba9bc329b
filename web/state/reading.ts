import { signal } from '@preact/signals';
import { useEffect, useMemo } from 'preact/hooks';
import { hasCode } from '../../src/model/errors.js';
import { get, UNREACHABLE } from './api.js';
import { type Following, follow } from './changes.js';

export interface Reading<T> {
  value?: T;
  /** Why the hub refused the latest look. */
  error?: unknown;
}

/** What the hub has at a path, kept up to date. A null path reads nothing. */
export function useReading<T>(path: string | null, following: Following = {}): Reading<T> {
  const reading = useMemo(() => signal<Reading<T>>({}), [path]);
  useEffect(() => {
    if (path === null) return;
    return follow(async () => {
      try {
        reading.value = { value: await get<T>(path) };
      } catch (error) {
        if (!hasCode(error, UNREACHABLE)) reading.value = { error };
      }
    }, following);
  }, [path, following.everyMs]);
  return reading.value;
}
