import { spawn } from 'node:child_process';
import type { Command } from 'commander';
import { dial } from '../../client/dial.js';
import { httpCall } from '../../client/endpoint.js';
import type { HubStatus } from '../../protocol/rpc.js';
import { SIGN_IN_FRAGMENT } from '../../protocol/sign-in.js';
import { Home } from '../../system/home.js';
import { type JsonFlag, printErr, show, withJson } from '../output.js';

export function define(command: Command): void {
  withJson(command)
    .description('open the dashboard in your browser, with a link that signs it in once')
    .option('--no-open', 'only print the link')
    .action(async (flags: JsonFlag & { open: boolean }) => {
      const url = await signInLink(new Home());
      show(flags, { url }, () => url);
      if (flags.json) return;
      printErr('The link works once, within five minutes.');
      if (flags.open) openInBrowser(url);
    });
}

async function signInLink(home: Home): Promise<string> {
  const hub = (await dial({ home }, {})).peer;
  const surroundings = { cwd: process.cwd(), env: process.env as Record<string, string>, umask: process.umask() };
  const { code } = await hub.call('signInCode', { surroundings }).finally(() => hub.socket.destroy());
  const { url } = await httpCall<HubStatus>({ home }, 'GET', '/api/hub');
  return `${url}/${SIGN_IN_FRAGMENT}${code}`;
}

function openInBrowser(url: string): void {
  const opener = process.env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  spawn(opener, [url], { stdio: 'ignore', detached: true })
    .on('error', () => printErr(`"${opener}" cannot be run, so open the link yourself.`))
    .unref();
}
