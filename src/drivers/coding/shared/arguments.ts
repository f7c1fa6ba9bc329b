import type { RunContext } from '../../terminal-driver.js';

/** The profile's arguments may name the CLI itself, as with `npx`, so ours go between them and the person's. */
export function splitArguments({ launch, profile }: RunContext): { leading: string[]; persons: string[] } {
  const first = launch.args.findIndex((arg, at) => at >= profile.args.length || arg.startsWith('--'));
  const cut = first < 0 ? launch.args.length : first;
  return { leading: launch.args.slice(0, cut), persons: launch.args.slice(cut) };
}

/** Takes out each of the `valued` options with its value, which may be missing, and each of the `switches`. */
export function takeOptions(
  args: string[],
  valued: string[],
  switches: string[] = [],
): { rest: string[]; values: string[] } {
  const rest: string[] = [];
  const values: string[] = [];
  const left = [...args];
  for (let arg = left.shift(); arg !== undefined; arg = left.shift()) {
    if (arg === '--') return { rest: [...rest, arg, ...left], values };
    const [name = '', joined] = arg.split(/=(.*)/s);
    if (!valued.includes(name)) {
      if (!switches.includes(name)) rest.push(arg);
    } else if (joined !== undefined) values.push(joined);
    else if (!/^--?[a-z]/i.test(left[0] ?? '')) values.push(...left.splice(0, 1));
  }
  return { rest, values };
}

/** The arguments of a restart: without those that chose a conversation, and without the opening prompt. */
export function forResuming(args: string[], valued: string[], switches: string[] = []): string[] {
  const { rest } = takeOptions(args, valued, switches);
  const options = rest.includes('--') ? rest.slice(0, rest.indexOf('--')) : rest;
  const first = options.findIndex((arg) => arg.startsWith('-'));
  return first < 0 ? [] : options.slice(first);
}
