import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { canRun } from '../../host/spec.js';
import { hasCode, messageOf, SynapseError } from '../../model/errors.js';
import { type JsonFlag, show, withJson } from '../output.js';
import { TEAM_FILE } from '../team.js';

export function define(command: Command): void {
  withJson(command)
    .description('write a first team file, with the coding CLIs that are installed')
    .argument(...TEAM_FILE)
    .action(init);
}

async function init(file: string, flags: JsonFlag): Promise<void> {
  const { firstTeam } = await import('../../workflow/first-team.js');
  const { agents, text } = firstTeam((program) => canRun(program, process.env.PATH, process.cwd()));
  create(file, text);
  const up = file === TEAM_FILE[2] ? 'synapse up' : `synapse up ${file}`;
  show(flags, { file: resolve(file), agents }, () => {
    const team = agents.map(({ name, profile }) => `${name} (${profile})`).join(', ');
    return `Wrote ${file}, with ${team}. \`${up}\` starts the team.`;
  });
}

function create(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: 'wx' });
  } catch (cause) {
    if (hasCode(cause, 'EEXIST') && (cause as NodeJS.ErrnoException).syscall === 'open')
      throw new SynapseError('CONFLICT', `${file} exists, and is left as it is. Edit it, or name another file.`);
    throw new SynapseError('INVALID_FILE', `${file} cannot be written (${messageOf(cause)}). Name another file.`);
  }
}
