// Fetches Debian's packages with apt, and unpacks them into a folder. That needs no root, and changes nothing else.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Unpacks these packages under `root`, with those of their dependencies that the machine lacks. */
export function unpack(root, packages) {
  withOwnApt((apt, archives) => {
    apt('install', '--download-only', '--reinstall', '--no-install-recommends', '--yes', ...packages);
    extract(archives, root);
  });
  // fish looks for etc beside its bin.
  if (existsSync(join(root, 'etc')) && !existsSync(join(root, 'usr/etc'))) symlinkSync('../etc', join(root, 'usr/etc'));
}

/** Unpacks one package of Debian unstable, from the machine's own mirror. Returns false if that is not Debian's. */
export function unpackUnstable(root, name) {
  return withOwnApt((apt, archives, dir) => {
    const sources = apt('indextargets', '--format', '$(REPO_URI)', 'Origin: Debian', 'Label: Debian');
    const [mirror] = sources.split('\n');
    if (!mirror) return false;
    const list = join(dir, 'unstable.list');
    writeFileSync(list, `deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror} unstable main\n`);
    const unstable = ['-o', `Dir::Etc::SourceList=${list}`, '-o', 'Dir::Etc::SourceParts=-'];
    apt(...unstable, 'update');
    apt(...unstable, 'download', `${name}/unstable`);
    extract(archives, root);
    return true;
  });
}

/** The variables with which a program unpacked under `root` finds its libraries, modules and fonts. */
export function environmentOf(root) {
  const libraries = ['usr/lib', 'lib']
    .map((lib) => join(root, lib))
    .filter(existsSync)
    .flatMap((lib) => readdirSync(lib).flatMap((name) => (name.includes('-linux-') ? join(lib, name) : [])))
    .flatMap((lib) => [lib, join(lib, 'pulseaudio')]);
  const functions = join(root, 'usr/share/zsh/functions');
  const folders = existsSync(functions) ? readdirSync(functions, { recursive: true, withFileTypes: true }) : [];
  const fonts = join(root, 'fonts.conf');
  const places = ['', root].map(
    (top) => `<dir>${top}/usr/share/fonts</dir><include ignore_missing="yes">${top}/etc/fonts/conf.d</include>`,
  );
  writeFileSync(fonts, `<fontconfig>${places.join('')}<cachedir>${root}/font-cache</cachedir></fontconfig>`);
  return {
    LD_LIBRARY_PATH: libraries.join(':'),
    PYTHONPATH: join(root, 'usr/lib/python3/dist-packages'),
    FPATH: [...new Set(folders.map(({ parentPath }) => parentPath))].join(':'),
    FONTCONFIG_FILE: fonts,
  };
}

/** An apt with the machine's sources and its record of what is installed, but with lists and a cache of its own. */
function withOwnApt(work) {
  const dir = mkdtempSync(join(tmpdir(), 'synapse-apt-'));
  const archives = join(dir, 'archives');
  for (const folder of ['lists', 'archives']) mkdirSync(join(dir, folder, 'partial'), { recursive: true });
  writeFileSync(
    join(dir, 'apt.conf'),
    `Dir::State::Lists "${dir}/lists"; Dir::Cache "${dir}"; Dir::Cache::Archives "${archives}";
     Debug::NoLocking "true"; APT::Sandbox::User "root"; Acquire::Retries "3"; Acquire::Languages "none";
     #clear APT::Update::Post-Invoke;
     #clear APT::Update::Post-Invoke-Success;\n`.replace(/^ +/gm, ''),
  );
  const options = { cwd: archives, encoding: 'utf8', stdio: ['ignore', 'pipe', 2], maxBuffer: Infinity };
  const flags = ['-qq', '-c', join(dir, 'apt.conf')];
  const apt = (...args) => execFileSync('apt-get', [...flags, ...args], options);
  try {
    // A third party's source may be broken, and apt then names it. What is really missing fails the next step.
    spawnSync('apt-get', [...flags, 'update'], options);
    return work(apt, archives, dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

function extract(archives, root) {
  mkdirSync(root, { recursive: true });
  // A newer C library would not run under the machine's loader.
  for (const file of readdirSync(archives).filter((name) => name.endsWith('.deb') && !name.startsWith('libc6_')))
    execFileSync('dpkg-deb', ['--extract', join(archives, file), root], { stdio: ['ignore', 2, 2] });
}
