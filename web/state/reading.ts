import { signal } from '@preact/signals';
import { useEffect, useMemo } from 'preact/hooks';
import { hasCode } from '../../src/model/errors.js';
import { type AnswerOf, type ApiRoute, call, type ParamsOf, UNREACHABLE } from './api.js';
import { type Following, follow } from './changes.js';

export interface LiveReading<T> {
  value?: T;
  /** Why the hub refused the latest look. */
  error?: unknown;
}

/** What the hub has at a route, kept up to date. With null params it reads nothing. */
export function useReading<Route extends ApiRoute & `GET ${string}`>(
  route: Route,
  params: ParamsOf<Route> | null,
  following: Following = {},
): LiveReading<AnswerOf<Route>> {
  const key = JSON.stringify([route, params]);
  const reading = useMemo(() => signal<LiveReading<AnswerOf<Route>>>({}), [key]);
  useEffect(() => {
    if (params === null) return;
    return follow(async () => {
      try {
        reading.value = { value: await call(route, params) };
      } catch (error) {
        if (!hasCode(error, UNREACHABLE)) reading.value = { error };
      }
    }, following);
  }, [key, following.everyMs]);
  return reading.value;
}
