// The package as users get it, outside the checkout. npm fetches its dependencies from the registry.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openScript } from '../coding/script.js';
import { cliEnvironment } from '../lab/cli.mjs';
import { newWorld, ROOT } from '../support/world.js';
import { see, useBrowser } from '../web/browser.js';

const { visit } = useBrowser();
const dir = mkdtempSync(join(tmpdir(), 'synapse-install-'));
const checkout = join(dir, 'checkout');
const versionOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).version;
const SOURCES = { tarball: join(checkout, `synapse-a2a-${versionOf(ROOT)}.tgz`), 'git URL': `git+file://${checkout}` };

const run = async (command, args, options) => (await promisify(execFile)(command, args, options)).stdout;

function npm(cwd, ...args) {
  // `npm test` tells its children where the project is, and these must not believe it.
  const own = Object.entries(process.env).filter(
    ([name]) => !/^npm_(config_(local_|global_)?prefix$|(?!config_))/.test(name),
  );
  const env = Object.fromEntries(own);
  return run('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd, env });
}

beforeAll(async () => {
  cpSync(ROOT, checkout, {
    recursive: true,
    filter: (path) => !['.git', 'node_modules', 'dist'].includes(basename(path)),
  });
  const git = (...args) =>
    run('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd: checkout });
  for (const args of [['init'], ['add', '.'], ['commit', '--no-gpg-sign', '--message', 'All']]) await git(...args);
  symlinkSync(join(ROOT, 'node_modules'), join(checkout, 'node_modules'));
  await npm(checkout, 'pack');
}, 600_000);
afterAll(() => rmSync(dir, { recursive: true, force: true }), 600_000);

const PROGRAM = `import { connect, type Task } from 'synapse-a2a';
const hub = await connect();
await hub.serve({ name: 'upper' }, ({ content }) => content.toUpperCase());
const task: Task = await hub.ask('upper', 'typed');
// @ts-expect-error A state is one of a few words.
task.state satisfies number;
console.log(task.reply);
await hub.close();`;

test.each([
  ['tarball', 'globally'],
  ['tarball', 'as a dependency'],
  ['git URL', 'globally'],
  ['git URL', 'as a dependency'],
])(
  'installed from a %s %s, the main job, the dashboard and the library work',
  { timeout: 900_000 },
  async (source, how) => {
    const world = newWorld();
    const global = how === 'globally';
    const project = join(world.dir, global ? 'prefix/lib' : 'project');
    mkdirSync(project, { recursive: true });
    if (!global) writeFileSync(join(project, 'package.json'), '{}');
    const flags = global
      ? ['--global', '--prefix', join(world.dir, 'prefix'), ...(source === 'git URL' ? ['--install-links'] : [])]
      : [];
    await npm(project, 'install', ...flags, SOURCES[source]);
    const bin = join(project, global ? '../bin/synapse' : 'node_modules/.bin/synapse');
    const synapse = (args, env = world.env) => run(bin, args, { env: world.environment(env), cwd: world.work });

    const script = await openScript();
    world.onClose(script.close);
    for (const cli of ['claude', 'codex'])
      await synapse(
        ['start', cli],
        cliEnvironment(cli, { home: join(world.dir, cli), workdir: world.work, modelUrl: script.url }),
      );
    const question = script.cue({ text: '完了しました' });
    await synapse(['send', 'claude', script.cue({ text: `@codex --response ${question}` }), '--wait']);
    expect((await script.heard('完了しました')).prompt).toContain('response from codex');

    await see(await visit(JSON.parse(await synapse(['ui', '--json'])).url), '完了しました');

    writeFileSync(join(project, 'program.mts'), PROGRAM);
    const tsc = join(ROOT, 'node_modules/.bin/tsc');
    await run(tsc, ['--strict', '--module', 'nodenext', '--target', 'es2022', 'program.mts'], { cwd: project });
    expect(await run(process.execPath, ['program.mjs'], { cwd: project, env: world.environment() })).toBe('TYPED\n');
  },
);
