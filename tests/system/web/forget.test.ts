import { expect, test } from 'vitest';
import { agentOf } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';
import { eventually, goTo, see, useBrowser } from './browser.js';

const { open } = useBrowser();

test('a thread that is deleted leaves every open view', async () => {
  const world = newWorld();
  await agentOf(world, 'echo');
  await world.ask('echo', 'a public word');
  const { threadId } = await world.ask('echo', 'the secret word');
  const overview = await open(world);
  const [search, threads] = [await overview.context().newPage(), await overview.context().newPage()];
  for (const tab of [search, threads]) await tab.goto(overview.url());
  await goTo(threads, `threads/${threadId}`);
  await goTo(search, 'threads');
  await search.getByRole('searchbox').fill('word');
  await search.locator('mark').nth(1).waitFor();
  const tabs = [overview, search, threads];
  for (const tab of tabs) await see(tab, 'secret');

  await world.json(['forget', threadId]);
  for (const tab of tabs) {
    await eventually(() => tab.locator('body').textContent()).not.toContain('secret');
    expect(await tab.locator('body').textContent()).toContain('public');
  }
});
