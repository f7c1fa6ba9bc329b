/** Sends a signal, or with 0 only looks. False when no process of ours has that id. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
