import { Command, CommanderError } from 'commander';
import { toErrorBody } from '../core/errors.js';
import { note } from './output.js';

type CommandModule = { define(command: Command): void };

/** Only the command that runs is loaded. Any other first word is a profile. */
const COMMANDS: Record<string, () => Promise<CommandModule>> = {
  start: () => import('./commands/start.js'),
  add: () => import('./commands/add.js'),
  attach: () => import('./commands/attach.js'),
  screen: () => import('./commands/screen.js'),
  list: () => import('./commands/list.js'),
  stop: () => import('./commands/stop.js'),
  restart: () => import('./commands/restart.js'),
  remove: () => import('./commands/remove.js'),
  send: () => import('./commands/send.js'),
  task: () => import('./commands/task.js'),
  history: () => import('./commands/history.js'),
  watch: () => import('./commands/watch.js'),
  cancel: () => import('./commands/cancel.js'),
  reply: () => import('./commands/reply.js'),
  resume: () => import('./commands/resume.js'),
  approve: () => import('./commands/approve.js'),
  deny: () => import('./commands/approve.js'),
  verify: () => import('./commands/verify.js'),
  attest: () => import('./commands/attest.js'),
  up: () => import('./commands/up.js'),
  down: () => import('./commands/down.js'),
  run: () => import('./commands/run.js'),
  bridge: () => import('./commands/bridge.js'),
  dead: () => import('./commands/dead.js'),
  hub: () => import('./commands/hub.js'),
  token: () => import('./commands/token.js'),
  mcp: () => import('./commands/mcp.js'),
};

/** These exit with 2, as wrong use or bad input. Every other failure exits with 1. */
const BAD_INPUT =
  /^(INVALID_|UNKNOWN_PROFILE|NOT_FOUND|NAME_TAKEN|PORT_TAKEN|TOO_|MISSING_PROGRAM|NO_TERMINAL|CONFLICT|FORBIDDEN|SSL_CONFIG)/;

async function main([first = '']: string[]): Promise<void> {
  const program = new Command('synapse')
    .description(
      'Lets coding CLIs, people and programs message each other.\n`synapse <profile>`, such as `synapse claude`, wraps that program in this terminal.',
    )
    .usage('<profile> [agent flags] [-- args] | <command>')
    .version(SYNAPSE_VERSION)
    .enablePositionalOptions()
    .exitOverride();
  const known = Object.hasOwn(COMMANDS, first);
  if (!known && /^[^-]/.test(first) && first !== 'help') {
    (await import('./commands/wrap.js')).define(program.command('wrap'), Object.keys(COMMANDS));
    await program.parseAsync(['wrap', ...process.argv.slice(2)], { from: 'user' });
    return;
  }
  for (const [name, load] of Object.entries(COMMANDS))
    if (!known || name === first) (await load()).define(program.command(name));
  await program.parseAsync();
}

// The reader of a pipe, such as `head`, may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => error.code === 'EPIPE' && process.exit());

main(process.argv.slice(2)).catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  const { code, message } = toErrorBody(error);
  note(`synapse: ${code}: ${message}`);
  process.exitCode = BAD_INPUT.test(code) ? 2 : 1;
});
