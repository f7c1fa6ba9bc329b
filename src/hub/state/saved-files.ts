import { basename, dirname } from 'node:path';
import { fromJson } from '../../store/database.js';
import type { TaskRecord } from '../../store/records.js';
import type { Home } from '../../system/home.js';

/** Whether the hub has saved this file for a message. A payload is its sender's own words, and may name any path. */
export function isSavedFile(home: Home, path: string): boolean {
  return dirname(dirname(path)) === home.file('files') && /^[\w-]+$/.test(basename(dirname(path)));
}

/** The files that came with a task's message. */
export function savedFilesOf(home: Home, { payload, type }: TaskRecord): string[] | undefined {
  const parts = type === null ? fromJson<{ parts?: ({ path?: unknown } | null)[] }>(payload)?.parts : undefined;
  if (!Array.isArray(parts)) return undefined;
  return parts.flatMap((part) => (typeof part?.path === 'string' && isSavedFile(home, part.path) ? part.path : []));
}
