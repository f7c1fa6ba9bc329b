import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newWorld } from '../../support/world.js';
import { choose, compose, composer, goTo, LANGUAGES, see, useBrowser } from './browser.js';

const { open } = useBrowser();

/** Two repositories whose folders have one name too, each with an agent of the profile. */
async function twice(world, profile: string) {
  const agents = [];
  for (const folder of ['shop/app', 'blog/app']) {
    const cwd = join(world.dir, folder);
    execFileSync('git', ['init', '-q', cwd]);
    agents.push(await world.start(profile, [], { cwd }));
  }
  return agents;
}

const sent = async (world, content: string) =>
  (await world.event(({ task }) => task?.content === content && task.state === 'submitted')).task;
const replyTo = async (world, content: string) =>
  (await world.task((await sent(world, content)).id, { state: 'completed' })).reply;

test("the command line writes to the thread's own agent, from another project's folder too", async () => {
  const world = newWorld();
  const [shop, blog] = await twice(world, 'shell');
  const { threadId } = await world.ask(shop.id, 'true');
  const [{ reply }] = await world.json(['send', 'shell', 'pwd', '--wait', '--thread', threadId], { cwd: blog.cwd });
  expect(reply).toBe(shop.cwd);
});

describe.each(LANGUAGES)('in %s', (locale, t) => {
  test("writing into a thread reaches the thread's own agent, running or stopped, and nobody once it is removed", async () => {
    const world = newWorld();
    const [shop, blog] = await twice(world, 'shell');
    const { threadId } = await world.ask(shop.id, 'true');
    const page = await open(world, { locale });
    await goTo(page, `threads/${threadId}`);
    await see(page, t.states.completed);
    await page.locator('.receipt').waitFor();

    await world.json(['stop', shop.id]);
    await compose(page, 'pwd # stopped');
    await sent(world, 'pwd # stopped');
    // If its port was taken meanwhile, it has another id.
    const { id } = await world.json(['restart', shop.id]);
    expect(await replyTo(world, 'pwd # stopped')).toBe(shop.cwd);
    for (const [text, content] of [
      ['pwd # both run', 'pwd # both run'],
      ['@shell pwd # by name', 'pwd # by name'],
    ]) {
      await compose(page, text);
      expect(await replyTo(world, content)).toBe(shop.cwd);
      await see(page.locator('.conversation'), content);
    }

    await world.json(['remove', id]);
    await see(page.locator('.conversation'), t.unlisted('shell'));
    await compose(page, 'pwd # removed');
    await see(page, t.needsTarget);
    expect(await composer(page).inputValue()).toBe('pwd # removed');
    expect((await (await world.hub()).history({ agent: blog.id })).tasks).toEqual([]);
  });

  test("an agent's page shows no prompt of its namesake", async () => {
    const world = newWorld();
    const [shop, blog] = await twice(world, world.fakeProfile('coder'));
    await world.task((await world.send(shop.id, 'ask')).id, { state: 'input-required' });
    const page = await open(world, { locale });
    const cardsOf = async ({ id, cwd }) => {
      await goTo(page, `agents/${id}`);
      await see(page, cwd);
      await choose(page, t.messages);
      await page.locator('.detail-body .scroller').waitFor();
      return page.locator('.need').count();
    };
    await page.locator('.need').waitFor();
    expect([await cardsOf(blog), await cardsOf(shop)]).toEqual([0, 1]);
    await see(page.locator('.need header'), 'coder (shop/app)');
  });

  test('namesakes show their project wherever they are named', async () => {
    const world = newWorld();
    const [shop, blog] = await twice(world, 'shell');
    const flow = `name: look\nsteps:\n${[shop, blog].map(({ id }, n) => `  - { id: s${n}, to: ${id}, command: echo needle }\n`).join('')}`;
    const run = await world.json(['run', world.file('look.yaml', flow)]);
    const page = await open(world, { locale });
    const showsBoth = async (selector: string) => {
      for (const name of ['shell (shop/app)', 'shell (blog/app)']) await see(page.locator(selector), name);
    };
    await showsBoth('.latest');
    for (const project of ['shop/app', 'blog/app']) await see(page.locator('.place'), project);
    await composer(page).fill('@sh');
    await showsBoth('.suggestions');
    await compose(page, '@shell pwd');
    await showsBoth('.failure');

    await goTo(page, `threads/${run.id}`);
    for (const part of ['.virtual', '.facts', '.conversation']) await showsBoth(part);
    await choose(page, t.threadViews.diagram);
    await showsBoth('.lanes');
    await page.getByRole('searchbox').fill('needle');
    await showsBoth('.row:has(mark)');
    await goTo(page, `runs/${run.id}`);
    await showsBoth('.stages');
    await goTo(page, `agents/${blog.id}`);
    await page.getByRole('heading', { name: 'shell (blog/app)' }).waitFor();
    await page.getByRole('button', { name: t.stop, exact: true }).click();
    await see(page, t.stopTitle('shell (blog/app)'));
  });
});
