import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { World } from '../../support/world.js';
import { useBrowser } from './browser.js';
import { backToOverview, setScene, VIEWS } from './scene.js';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const { open } = useBrowser();
const world = new World();
beforeAll(() => setScene(world));
afterAll(() => world.close());

// With SCREENSHOTS set to a folder, this also saves a picture of each view there.
test.each([
  ['light', { colorScheme: 'light' }],
  ['dark', { colorScheme: 'dark', locale: 'ja' }],
  ['phone', { viewport: { width: 375, height: 720 } }],
])('every view is accessible, and fits the window: %s', { timeout: 300_000 }, async (look, options) => {
  const page = await open(world, { reducedMotion: 'reduce', ...options });
  for (const [view, reach] of Object.entries(VIEWS)) {
    await backToOverview(page);
    await reach(page);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${look}-${view}.png`) });
    await page.evaluate(AXE);
    // A program chooses the colours in its own terminal.
    const { violations } = await page.evaluate(`axe.run({ exclude: ['.xterm-rows'] }, { preload: false })`);
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(' ')}`);
    expect.soft(found, view).toEqual([]);
    expect.soft(await page.evaluate('document.documentElement.scrollWidth - innerWidth'), view).toBeLessThanOrEqual(0);
  }
  expect(await page.locator('html').getAttribute('lang')).toBe(options.locale ?? 'en');
});
