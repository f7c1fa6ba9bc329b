// Where `npm test` puts the system programs that the tests run. scripts/test-programs.mjs lists them.
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PROGRAMS = fileURLToPath(new URL('.programs', import.meta.url));
/** Holds every one of them by name, whether it is the machine's own or was fetched. */
export const PROGRAMS_BIN = join(PROGRAMS, 'bin');
/** A PATH with those programs, this Node and the system's tools, and nothing of the caller's. */
export const BARE_PATH = [PROGRAMS_BIN, dirname(process.execPath), '/usr/bin', '/bin'].join(':');
