import { execFileSync } from 'node:child_process';
import type { World } from '../../support/world.js';

/** Makes the world's folder a git repository that holds these files, and returns its `git`. */
export function repository(world: World, files: Record<string, string>) {
  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd: world.work, env: world.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  for (const [name, content] of Object.entries(files)) world.file(`work/${name}`, content);
  git('init', '-b', 'main');
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'test@example.com');
  git('add', '--all');
  git('commit', '-m', 'Start');
  return git;
}
