import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

const SETTINGS = '.gemini';
const EXTENSIONS = join(SETTINGS, 'extensions');
const POLICIES = join(SETTINGS, 'policies');
const OUR_EXTENSION = join(EXTENSIONS, 'synapse');
const OUR_POLICY = join(POLICIES, 'synapse-run.toml');
/** The folders that are our own, so that we can add to them. All else is a link. */
const REBUILT = ['', SETTINGS, EXTENSIONS, POLICIES];
const HALF_WRITTEN = /\.(?:tmp|lock)\b/;

/**
 * Gemini CLI has no flag that adds hooks for one run. So the run gets a home of its own, made of links to the user's,
 * with one more extension and one more policy.
 */
export class RunHome {
  readonly path: string;
  readonly extension: string;
  readonly policy: string;
  /** Variables that send the CLI to the user's own files, unless the user has set them. */
  readonly defaults: Record<string, string>;
  readonly #real: string;

  constructor(real: string, path: string) {
    this.#real = real;
    this.path = path;
    this.extension = join(path, OUR_EXTENSION);
    this.policy = join(path, OUR_POLICY);
    this.defaults = { GEMINI_CLI_TRUSTED_FOLDERS_PATH: join(real, SETTINGS, 'trustedFolders.json') };
    // Conversations are kept here, and must outlive the run.
    mkdirSync(join(real, SETTINGS, 'tmp'), { recursive: true });
    for (const folder of REBUILT) mkdirSync(join(path, folder), { recursive: true, mode: 0o700 });
    for (const entry of entriesOf(real)) {
      const [from, to] = [join(real, entry), join(path, entry)];
      // The policy loader passes over links, which would drop the user's rules.
      if (entry.startsWith(POLICIES) && existsSync(from))
        cpSync(from, to, { recursive: true, dereference: true, preserveTimestamps: true });
      else symlinkSync(from, to);
    }
  }

  /**
   * Copies what the CLI has saved, such as a sign-in, to where it would be without Synapse. A new file lands in our
   * folder, and so does one that is saved by renaming, which replaces its link.
   */
  keepChanges(): void {
    for (const entry of entriesOf(this.path)) {
      const [from, to] = [join(this.path, entry), join(this.#real, entry)];
      try {
        const saved = lstatSync(from);
        if (saved.isSymbolicLink() || HALF_WRITTEN.test(entry)) continue;
        // Copies keep their time only to the millisecond.
        const newer = saved.mtimeMs > (statSync(to, { throwIfNoEntry: false })?.mtimeMs ?? 0) + 1;
        if (newer) cpSync(from, to, { recursive: true, preserveTimestamps: true });
      } catch {
        // A read-only home would have refused the CLI too.
      }
    }
  }
}

/** The user's entries in the rebuilt folders, as relative paths. */
function entriesOf(home: string): string[] {
  return REBUILT.filter((folder) => existsSync(join(home, folder)))
    .flatMap((folder) => readdirSync(join(home, folder)).map((name) => join(folder, name)))
    .filter((entry) => ![...REBUILT, OUR_EXTENSION, OUR_POLICY].includes(entry));
}
