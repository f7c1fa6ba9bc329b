// A team in mid-work, with something to show in every view.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { agentOf } from '../../support/programs.js';
import { followLink } from './browser.js';

const REVIEW = `Two things to fix in \`src/cart.ts\`:

1. **Rounding**: \`total()\` rounds each line, not the sum.
2. A coupon can be applied twice.

\`\`\`ts
const total = round(lines.reduce(add, 0));
\`\`\``;

const WORKFLOW = `name: checkout
steps:
  - { id: plan, to: planner, prompt: Plan the checkout page. }
  - { id: review, to: reviewer, prompt: "Review: {{ plan.reply }}" }
  - { id: release, to: human, prompt: Release the checkout page? }
  - { id: announce, to: planner, prompt: Write the release note. }`;

export async function setScene(world) {
  const cwd = join(world.dir, 'shop');
  execFileSync('git', ['init', '-q', cwd]);
  await world.start('shell', ['--name', 'tests', '--unit', 'build'], { cwd });
  await world.startFake('deployer', { cwd, flags: ['--unit', 'build'] });
  const plan = ({ content }) => {
    if (content.includes('coupons')) return 'The cart is ready.\n@reviewer --response Review the cart change.';
    return content.includes('Rounding')
      ? 'Both are fixed.\n@human 本番に出してよいですか？'
      : 'Three steps: form, payment, receipt.';
  };
  await agentOf(world, 'planner', plan, { unit: 'design' });
  await agentOf(world, 'reviewer', ({ content }) => (content.includes('cart') ? REVIEW : 'Looks right.'), {
    unit: 'design',
  });
  await agentOf(world, 'writer', (_, { signal }) => new Promise((end) => signal.addEventListener('abort', end)), {
    unit: 'design',
  });

  await world.ask('tests', 'ls missing-folder');
  await world.ask('tests', 'echo 42 tests passed', { checks: { require: ['true'] } });
  world.spawn(['run', world.file('checkout.yaml', WORKFLOW)]);
  await world.event(({ task }) => task?.to === 'human');
  const { threadId } = await world.ask('planner', 'Add coupons to the cart, and have it reviewed.');
  await world.event(({ task }) => task?.to === 'human' && task.threadId === threadId);
  for (const text of ['Write the help page for coupons.', 'Translate it into Japanese.'])
    await world.send('writer', text);
  await world.task((await world.send('deployer', 'ask before you clear the old releases')).id, {
    state: 'input-required',
  });
  return { threadId };
}

/** Each view, as the way there from the overview. */
export const VIEWS = {
  overview: (page) => page.locator('.need').nth(2).waitFor(),
  terminal: async (page) => {
    await followLink(page.locator('.row.agent', { hasText: 'tests' }));
    await page.locator('.xterm-rows', { hasText: '42 tests passed' }).waitFor();
  },
  messages: async (page) => {
    await followLink(page.locator('.row.agent', { hasText: 'writer' }));
    await page.locator('.detail-body .row').first().waitFor();
  },
  thread: async (page) => {
    await page.keyboard.press('3');
    await followLink(page.locator('.row', { hasText: 'Add coupons' }));
    await page.locator('strong', { hasText: 'Rounding' }).first().waitFor();
  },
  diagram: async (page) => {
    await VIEWS.thread(page);
    await page.locator('label:has(input[value=diagram])').click();
    await page.locator('.diagram').waitFor();
  },
  search: async (page) => {
    await page.keyboard.press('/');
    await page.locator('input[type=search]').fill('cart');
    await page.locator('mark').first().waitFor();
  },
  run: async (page) => {
    await page.keyboard.press('4');
    await followLink(page.locator('.row', { hasText: 'checkout' }));
    await page.getByText('announce').first().waitFor();
  },
  start: async (page) => {
    await page.keyboard.press('n');
    await page.locator('dialog select').waitFor();
  },
  settings: async (page) => {
    await page.keyboard.press('?');
    await page.locator('dialog kbd').first().waitFor();
  },
};

export async function backToOverview(page) {
  await page.goto(new URL('/#/', page.url()).href);
  await page.reload();
  await VIEWS.overview(page);
}
