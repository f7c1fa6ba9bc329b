// A machine whose /bin/sh is another shell. A user namespace lets anyone mount one there, for their own processes alone.
import { execFileSync } from 'node:child_process';

/** `OTHER_SH` adds one by its path, such as a build of bash 3.2. A Mac has only its own. */
export const SHELLS =
  process.platform === 'linux' ? ['dash', 'bash', ...(process.env.OTHER_SH ? [process.env.OTHER_SH] : [])] : ['sh'];

const MOUNT = `mount --bind "$(command -v "$0")" /bin/sh &&
  exec unshare --map-user=${process.getuid()} --map-group=${process.getgid()} -- "$@"`;

/** The command line that runs `command`, and all that it starts, with `shell` as /bin/sh. */
export function withSh(shell: string, command: string, args: string[]): [string, string[]] {
  if (process.platform !== 'linux') return [command, args];
  const enter = ['--map-root-user', '--mount', 'sh', '-c', MOUNT, shell];
  // Fails with unshare's own words where user namespaces are switched off.
  const isBash = execFileSync('unshare', [...enter, '/bin/sh', '-c', 'echo "$BASH_VERSION"']).length > 1;
  if (isBash !== shell.includes('bash')) throw new Error(`/bin/sh did not become ${shell}.`);
  return ['unshare', [...enter, command, ...args]];
}
