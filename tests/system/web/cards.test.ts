import { expect, test } from 'vitest';
import { agentOf } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';
import { callsTo, eventually, goTo, holdBack, press, see, useBrowser } from './browser.js';

const { open } = useBrowser();
// Far less than the moment for which a card ignores clicks.
const TICK_MS = 50;

async function ask(world, name: string, more = {}) {
  return world.task((await world.send(name, 'ask', more)).id, { state: 'input-required' });
}

/** From here on, the page's time passes only as far as it needs to show something. */
async function stopClock(page) {
  await page.clock.pauseAt(Date.now() + 1000);
  return (shown: () => Promise<boolean>) =>
    eventually(async () => (await shown()) || page.clock.runFor(TICK_MS)).toBe(true);
}

async function clickAt(page, { x, y, width, height }) {
  await page.mouse.click(x + width / 2, y + height / 2);
}

const approveOf = (page, name: string) =>
  page.locator('.need', { has: page.locator('header', { hasText: name }) }).locator('.primary');

test.each([
  ['the overview', 1280, 'en', () => 'overview'],
  ['a narrow overview', 900, 'ja', () => 'overview'],
  ['a thread', 1280, 'ja', (threadId) => `threads/${threadId}`],
])('a card keeps its place in %s when another arrives', async (_, width, locale, place) => {
  const world = newWorld();
  for (const name of ['first', 'second']) await world.startFake(name);
  const seen = await ask(world, 'second');
  const page = await open(world, { locale, viewport: { width, height: 800 } });
  await goTo(page, place(seen.threadId));
  // Waits until the card takes clicks.
  await approveOf(page, 'second').click({ trial: true });
  await approveOf(page, 'second').hover();
  const box = await approveOf(page, 'second').boundingBox();

  const unseen = await ask(world, 'first', { threadId: seen.threadId });
  await approveOf(page, 'first').waitFor();
  expect(await approveOf(page, 'second').boundingBox()).toEqual(box);
  await clickAt(page, box);
  await world.task(seen.id, { state: 'completed' });
  expect((await (await world.hub()).task(unseen.id)).state).toBe('input-required');
});

test('a card that is new, has moved or asks something else ignores clicks for a moment', async () => {
  const world = newWorld();
  for (const name of ['first', 'second']) await world.startFake(name);
  const page = await open(world);
  const approvals = callsTo(page, 'POST', /approve$/);
  const until = await stopClock(page);
  const cards = (count: number) => until(async () => (await page.locator('.need').count()) === count);
  const ignoresClick = async (name: string) => {
    await clickAt(page, await approveOf(page, name).boundingBox());
    await page.evaluate(`fetch('/healthz').then(() => {})`);
    expect(approvals).toEqual([]);
    await page.clock.runFor(2000);
  };

  await ask(world, 'first');
  await cards(1);
  await ignoresClick('first');

  const earlier = await ask(world, 'second');
  await cards(2);
  await page.clock.runFor(2000);
  await world.json(['deny', 'first']);
  await cards(1);
  await ignoresClick('second');

  await world.json(['deny', 'second']);
  await world.task(earlier.id, ({ finishedAt }) => finishedAt);
  const later = await ask(world, 'second');
  await until(() => page.locator(`.need a[href$="${later.id}"]`).isVisible());
  await ignoresClick('second');

  await clickAt(page, await approveOf(page, 'second').boundingBox());
  await world.task(later.id, { state: 'completed' });
});

test("a task's Cancel ignores clicks for a moment when the thread has scrolled it under the pointer", async () => {
  const world = newWorld();
  await agentOf(world, 'slow', (_, { signal }) => new Promise((end) => signal.addEventListener('abort', end)));
  const { threadId } = await world.send('slow', 'a long text\n\n'.repeat(40));
  const page = await open(world);
  await goTo(page, `threads/${threadId}`);
  const buttons = page.locator('.receipt button');
  await buttons.waitFor();
  const cancels = callsTo(page, 'POST', /cancel$/);
  const until = await stopClock(page);
  await page.clock.runFor(2000);

  const next = await world.send('slow', 'next', { threadId });
  await until(async () => (await buttons.count()) === 2);
  await clickAt(page, await buttons.last().boundingBox());
  await page.evaluate(`fetch('/healthz').then(() => {})`);
  expect(cancels).toEqual([]);
  await page.clock.runFor(2000);
  await clickAt(page, await buttons.last().boundingBox());
  await world.task(next.id, { state: 'canceled' });
});

test('an answer is refused when the task has gone on to another question', async () => {
  const world = newWorld();
  await agentOf(world, 'cleaner', async (_, { askSender }) => {
    await askSender('Delete the cache?');
    return askSender('Delete the database?');
  });
  const { id } = await world.send('cleaner', 'clean');
  const page = await open(world);
  await page.getByLabel('Your answer').fill('yes');
  const catchUp = await holdBack(page, '**/api/needs');
  await world.json(['reply', id, 'yes']);
  await world.task(id, { question: 'Delete the database?' });

  await press(page, 'Reply');
  await see(page, 'cleaner no longer asks that');
  catchUp();
  await see(page.locator('.need'), 'Delete the database?');
  await page.getByLabel('Your answer').fill('no');
  await press(page, 'Reply');
  expect((await world.task(id, { state: 'completed' })).reply).toBe('no');
});
