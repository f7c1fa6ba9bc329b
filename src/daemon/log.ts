import { destination, pino } from 'pino';
import type { Config } from '../core/config.js';
import type { Home } from '../core/home.js';
import type { Log } from '../hub/hub.js';

export function openLog(home: Home, config: Config): Log {
  const file = destination({ dest: home.file('logs', 'hub.log'), maxLength: 1 << 24, sync: false });
  // A full disk must not take the hub down with its log.
  file.on('error', () => {});
  return pino({ level: config.log, base: null, timestamp: pino.stdTimeFunctions.isoTime }, file);
}
