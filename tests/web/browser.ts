import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from './chromium.mjs';

const HANG_MS = 60_000;
// What Chromium prints when a request fails, which some tests are about.
const NETWORK_NOISE = /Failed to load resource|WebSocket connection to/;

/** One Chromium for a test file. Each page has a profile of its own, and fails its test on any error that it logs. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  async function visit(url: string, options: object = {}) {
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, locale: 'en', ...options });
    context.setDefaultTimeout(HANG_MS);
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on(
      'console',
      (line) => line.type() === 'error' && !NETWORK_NOISE.test(line.text()) && faults.push(line.text()),
    );
    page.on(
      'request',
      (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()),
    );
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  async function open(world, options?: object) {
    const page = await visit((await world.json(['ui'])).url, options);
    await page.locator('output .good').waitFor({ state: 'attached' });
    return page;
  }
  return { visit, open };
}

export const see = (scope, text: string | RegExp) => scope.getByText(text).first().waitFor();
export const press = (scope, name: string) => scope.getByRole('button', { name, exact: true }).click();

/** Clicks a link, and waits until the page has heard of it: until then, the old view still answers. */
export async function followLink(link) {
  const page = link.page();
  await page.evaluate(`window.arrived = new Promise((heard) => addEventListener('hashchange', () => heard())); 0`);
  await link.click();
  await page.evaluate('window.arrived');
}

export const follow = (page, name: string | RegExp) => followLink(page.getByRole('link', { name }).first());

/** Radio buttons are drawn by their labels. */
export const choose = (page, label: string) => page.locator('label', { hasText: label }).first().click();

export async function compose(page, text: string) {
  const box = page.getByRole('textbox', { name: 'Message', exact: true });
  await box.fill(text);
  await box.press('Enter');
}
