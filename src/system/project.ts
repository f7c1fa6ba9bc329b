import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

/** The git repository that a folder belongs to, the same for all of its worktrees; null outside any. */
export function projectOf(folder: string): string | null {
  for (let dir = realpathSync(folder); ; dir = dirname(dir)) {
    const git = statSync(join(dir, '.git'), { throwIfNoEntry: false });
    if (git) return git.isFile() ? mainWorktree(dir) : dir;
    if (dir === dirname(dir)) return null;
  }
}

// Read from git's files: starting git would double the time that a command takes.
function mainWorktree(dir: string): string {
  const gitDir = resolve(dir, readFileSync(join(dir, '.git'), 'utf8').replace('gitdir:', '').trim());
  const pointer = join(gitDir, 'commondir');
  if (!existsSync(pointer)) return dir; // A submodule is a project of its own.
  const common = realpathSync(resolve(gitDir, readFileSync(pointer, 'utf8').trim()));
  return basename(common) === '.git' ? dirname(common) : common;
}
