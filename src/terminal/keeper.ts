import { randomBytes } from 'node:crypto';

/*
 * A small shell, the keeper, leads the PTY's session and runs the program as its foreground job.
 * - Without a parent in its own session the kernel would discard the program's Ctrl+Z, and leave it hanging.
 * - It reports the exit in the output stream, after the program's last byte. node-pty alone drops that output.
 * It waits for a line after each report: the host sends one to continue, and kills the keeper after an exit.
 */
const SCRIPT = `
mark=$1; shift
/bin/stty iutf8 2>/dev/null
set -m
trap : INT QUIT
exec 3>&2 2>/dev/null
/bin/sh -c 'printf "$1" "pid $$"; shift; exec "$@" 2>&3 3>&-' sh "$mark" "$@"
status=$?
while [ "$status" -gt 128 ] && kill -0 %1; do
  printf "$mark" stopped
  read -r line
  fg %1 >/dev/null
  status=$?
done
printf "$mark" "exit $status"
while read -r line; do :; done
`;

const BELL = 7;
const NOTHING = Buffer.alloc(0);

/** Starts a program under the keeper, and takes the keeper's reports out of the output. */
export class Keeper {
  readonly #nonce = `synapse-${randomBytes(6).toString('hex')};`;
  readonly #opening = Buffer.from(`\x1b_${this.#nonce}`);
  #unfinished: Buffer = NOTHING;

  /** The arguments for /bin/sh. */
  shellArguments(command: string, args: string[]): string[] {
    return ['-c', SCRIPT, 'synapse-keeper', `\\033_${this.#nonce}%s\\007`, command, ...args];
  }

  /** Splits a chunk into the program's output and the keeper's reports, in order. */
  read(chunk: Buffer, output: (bytes: Buffer) => void, report: (words: string[]) => void): void {
    let rest = this.#unfinished.length > 0 ? Buffer.concat([this.#unfinished, chunk]) : chunk;
    for (;;) {
      const start = this.#reportStart(rest);
      if (start > 0) output(rest.subarray(0, start));
      const end = rest.indexOf(BELL, start);
      if (end < 0) {
        this.#unfinished = rest.subarray(start);
        return;
      }
      report(rest.toString('latin1', start + this.#opening.length, end).split(' '));
      rest = rest.subarray(end + 1);
    }
  }

  /** Where a report starts, or may start at the very end of the bytes; else their length. */
  #reportStart(bytes: Buffer): number {
    const whole = bytes.indexOf(this.#opening);
    if (whole >= 0) return whole;
    const last =
      bytes.indexOf(0x1b, Math.max(0, bytes.length - this.#opening.length)) < 0 ? -1 : bytes.lastIndexOf(0x1b);
    const cutOff = last >= 0 && this.#opening.subarray(0, bytes.length - last).equals(bytes.subarray(last));
    return cutOff ? last : bytes.length;
  }
}
