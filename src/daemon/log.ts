import { appendFileSync, openSync } from 'node:fs';
import { type DestinationStream, pino } from 'pino';
import type { Log } from '../hub/hub.js';
import type { Config } from '../model/config.js';
import { messageOf } from '../model/errors.js';
import type { Home } from '../system/home.js';
import { keepLogsSmall } from './log-rotation.js';

/** Opens the hub's log, and keeps all logs of the home from growing without end. */
export function openLog(home: Home, config: Config): Log {
  const log = pino({ level: config.log, base: null, timestamp: timeField() }, batched(home.file('logs', 'hub.log')));
  void keepLogsSmall(home.file('logs'), (error) => log.error({ cause: messageOf(error) }, 'a log was not rotated'));
  return log;
}

/** Every task is logged, so the lines of one turn of the event loop share a write. */
function batched(path: string): DestinationStream {
  const file = openSync(path, 'a');
  let lines = '';
  const flush = (): void => {
    try {
      appendFileSync(file, lines);
    } catch {
      // A full disk must not take the hub down with its log.
    }
    lines = '';
  };
  process.on('exit', flush);
  return {
    write(line) {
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
