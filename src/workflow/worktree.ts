import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { nameKey } from '../model/agent.js';
import { messageOf, SynapseError } from '../model/errors.js';
import { projectOf } from '../system/project.js';
import { runTool, unlessItFails } from './tool.js';

export interface WorktreePlan {
  root: string;
  branch: string;
  /** The place in the worktree that matches the folder asked about. */
  folder: string;
}

/** Where the worktree of this name lies, or would. It changes nothing, and throws where there can be none. */
export async function planWorktree(cwd: string, name: string): Promise<WorktreePlan> {
  const project = projectOf(cwd);
  if (project === null)
    throw new SynapseError('INVALID_INPUT', `A worktree needs a git repository, and ${cwd} is in none.`);
  const key = nameKey(name);
  const branch = `synapse/${key}`;
  if (key.includes('/') || !(await succeeds(git(cwd, 'check-ref-format', `refs/heads/${branch}`))))
    throw new SynapseError('INVALID_INPUT', `"${name}" cannot name a worktree and its branch. Choose a plainer name.`);
  const prefix = await git(cwd, 'rev-parse', '--show-prefix');
  if (!(await succeeds(git(cwd, 'rev-parse', '--verify', 'HEAD'))))
    throw new SynapseError('INVALID_INPUT', `A worktree starts from a commit, and ${project} has none yet.`);
  const root = join(project, '.synapse', 'worktrees', key);
  return { root, branch, folder: resolve(root, prefix) };
}

/** The folder to work in, inside the git worktree of this name. One that exists is used as it is: nothing is deleted. */
export async function worktreeFor(cwd: string, name: string): Promise<string> {
  const { root, branch, folder } = await planWorktree(cwd, name);
  if (!existsSync(join(root, '.git'))) {
    mkdirSync(dirname(root), { recursive: true });
    writeFileSync(join(dirname(root), '.gitignore'), '*\n');
    // Git remembers a worktree whose folder the person has deleted, and would refuse the path.
    if (!existsSync(root)) await succeeds(git(cwd, 'worktree', 'remove', root));
    const known = await succeeds(git(cwd, 'rev-parse', '--verify', `refs/heads/${branch}`));
    await git(cwd, 'worktree', 'add', '--quiet', ...(known ? [root, branch] : ['-b', branch, root])).catch((cause) => {
      throw new SynapseError('CONFLICT', `The worktree ${root} cannot be made: ${messageOf(cause)}`, { cause });
    });
  }
  mkdirSync(folder, { recursive: true });
  return folder;
}

function git(cwd: string, ...args: string[]): Promise<string> {
  return runTool('git', ['-C', cwd, ...args]);
}

async function succeeds(command: Promise<string>): Promise<boolean> {
  return (await unlessItFails(command)) !== null;
}
