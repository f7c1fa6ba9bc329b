import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentOf } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';
import { composer, LANGUAGES, press, see, useBrowser } from './browser.js';

const { visit, open } = useBrowser();

test('a link signs one browser in, once, and no secret stands in a URL or a log', async () => {
  const world = newWorld('log: debug');
  const { url } = await world.json(['ui']);
  const { origin, hash } = new URL(url);
  const page = await visit(origin);
  await see(page, 'Sign in from your terminal');
  const addresses = [];
  page.on('request', (request) => addresses.push(request.url().split('#')[0]));
  page.on('websocket', (socket) => addresses.push(socket.url()));
  await page.goto(url);
  await see(page, 'Start your first agent');
  expect(page.url()).toBe(`${origin}/`);
  await see(await visit(url), 'That link has been used');

  const key = await page.evaluate(`localStorage.getItem('synapse.key')`);
  const [cookie] = await page.context().cookies();
  const halves = { authorization: `Bearer ${key}`, cookie: `${cookie.name}=${cookie.value}` };
  const status = async (headers) => (await fetch(`${origin}/api/agents`, { headers })).status;
  expect(await status(halves)).toBe(200);
  expect([await status({ cookie: halves.cookie }), await status({ authorization: halves.authorization })]).toEqual([
    401, 401,
  ]);
  expect(await status({ ...halves, origin: 'http://127.0.0.1:1' })).toBe(403);

  await page.keyboard.press('?');
  await press(page, 'Sign out');
  await see(page, 'Sign in from your terminal');
  expect(await status(halves)).toBe(401);

  const token = (await world.run(['token'])).stdout.trim();
  await world.json(['hub', 'stop']);
  const logs = readdirSync(join(world.home, 'logs')).map((name) =>
    readFileSync(join(world.home, 'logs', name), 'utf8'),
  );
  for (const secret of [token, key, cookie.value, hash.split('=')[1]])
    expect([url.split('#')[0], ...addresses, ...logs].join()).not.toContain(secret);
});

test.each(LANGUAGES)(
  "signing out works while the browser asks about notifications, and takes every tab's drafts: %s",
  async (locale, t) => {
    const world = newWorld();
    await agentOf(world, 'echo');
    const page = await open(world, { locale });
    const [other, away] = [await page.context().newPage(), await page.context().newPage()];
    for (const tab of [other, away]) await tab.goto(page.url());
    for (const tab of [page, other, away]) await composer(tab).fill('the password is 合言葉');
    await away.goto(new URL('/healthz', page.url()).href);

    // A headless browser answers its own prompt at once.
    await page.evaluate('Notification.requestPermission = () => new Promise(() => {}); 0');
    await press(page, t.settings);
    await page.getByRole('dialog').getByText(t.switches.on, { exact: true }).click();
    await press(page, t.signOut);
    await see(page, t.signIn);
    await away.goBack();
    for (const tab of [page, other, away]) {
      await see(tab, t.signIn);
      expect(await tab.evaluate('JSON.stringify(sessionStorage)')).toBe('{}');
    }
    await page.goto((await world.json(['ui'])).url);
    expect(await composer(page).inputValue()).toBe('');
  },
);

test('signing out works while the hub is down', async () => {
  const world = newWorld();
  await agentOf(world, 'echo');
  const page = await open(world);
  await composer(page).fill('a draft');
  await world.json(['hub', 'stop']);
  await press(page, 'Settings');
  await press(page, 'Sign out');
  await see(page, 'Sign in from your terminal');
  expect(await page.evaluate('[localStorage.length, sessionStorage.length]')).toEqual([0, 0]);
});

test("the dashboard's routes are closed to the holder of a token", async () => {
  const world = newWorld();
  await agentOf(world, 'echo');
  const { threadId } = await world.ask('echo', 'private');
  const token = (await world.run(['token', 'create', 'partner', '--agent', 'all'])).stdout.trim();
  const { url } = await world.json(['hub', 'status']);
  const routes = [
    ...['needs', 'threads', `threads/${threadId}`, 'search?q=private', 'profiles', 'agents/echo/controls'].map(
      (path) => ['GET', path],
    ),
    ...['sign-in-codes', 'agents', 'agents/echo/restart', 'agents/echo/interrupt'].map((path) => ['POST', path]),
  ];
  for (const [method, path] of routes) {
    const body = method === 'POST' ? '{"profile":"shell"}' : undefined;
    const response = await fetch(`${url}/api/${path}`, { method, body, headers: { authorization: `Bearer ${token}` } });
    expect(response.status, path).toBe(403);
  }
});
