import { appendFileSync, closeSync, openSync } from 'node:fs';
import { type DestinationStream, pino } from 'pino';
import type { Log } from '../hub/state/log.js';
import type { Config } from '../model/config.js';
import { messageOf } from '../model/errors.js';
import type { Home } from '../system/home.js';
import { keepLogsSmall } from './log-rotation.js';

/** Opens the hub's log, and keeps all logs of the home from growing without end. */
export function openLog(home: Home, config: Config, closed: AbortSignal): Log {
  const destination = batched(home.file('logs', 'hub.log'), closed);
  const log = pino({ level: config.log, base: null, timestamp: timeField() }, destination);
  const failed = (error: unknown): void => log.error({ cause: messageOf(error) }, 'a log was not rotated');
  void keepLogsSmall(home.file('logs'), failed, closed);
  return log;
}

/** Every task is logged, so the lines of one turn of the event loop share a write. */
function batched(path: string, closed: AbortSignal): DestinationStream {
  const file = openSync(path, 'a');
  let lines = '';
  const flush = (): void => {
    try {
      if (lines) appendFileSync(file, lines);
    } catch {
      // A full disk must not take the hub down with its log.
    }
    lines = '';
  };
  process.on('exit', flush);
  closed.addEventListener('abort', () => {
    process.off('exit', flush);
    flush();
    closeSync(file);
  });
  return {
    write(line) {
      if (closed.aborted) return;
      if (!lines) setImmediate(flush);
      lines += line;
    },
  };
}

/** Formats each millisecond once. */
function timeField(): () => string {
  let at = 0;
  let field = '';
  return () => {
    const now = Date.now();
    if (now !== at) [at, field] = [now, `,"time":"${new Date(now).toISOString()}"`];
    return field;
  };
}
