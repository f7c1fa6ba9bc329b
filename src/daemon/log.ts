import { destination, pino } from 'pino';
import type { Config } from '../core/config.js';
import { messageOf } from '../core/errors.js';
import type { Home } from '../core/home.js';
import type { Log } from '../hub/hub.js';
import { keepLogsSmall } from './log-rotation.js';

/** Opens the hub's log, and keeps all logs of the home from growing without end. */
export function openLog(home: Home, config: Config): Log {
  const file = destination({ dest: home.file('logs', 'hub.log'), maxLength: 1 << 24, sync: false });
  // A full disk must not take the hub down with its log.
  file.on('error', () => {});
  const log = pino({ level: config.log, base: null, timestamp: pino.stdTimeFunctions.isoTime }, file);
  void keepLogsSmall(home.file('logs'), (error) => log.error({ cause: messageOf(error) }, 'a log was not rotated'));
  return log;
}
