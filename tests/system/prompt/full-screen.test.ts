import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { newWorld } from '../../support/world.js';
import { DRAFT, Tmux } from '../tmux/server.js';

const PROGRAM = fileURLToPath(new URL('full-screen.mjs', import.meta.url));
const RULES = {
  idle_regex: '^>\\s*$',
  busy_regex: '^working,',
  dialog_regex: '^Allow it\\?',
  draft_regex: '^> \\S',
  interrupt_key: 'esc',
  settle_ms: 50,
  output_routing: { enabled: true },
};

describe.each([
  { place: 'started', args: [] },
  { place: 'started', args: ['--inline'] },
  { place: 'in a pane', args: [] },
  { place: 'in a pane', args: ['--inline'] },
])('a full-screen program, $place $args', ({ place, args }) => {
  /** `press` types as the person. */
  async function chat(...flags: string[]) {
    const world = newWorld();
    const own = { name: 'chat', command: 'node', args: [PROGRAM, ...args, ...flags] };
    const profile = world.file('chat.yaml', JSON.stringify({ ...own, ...RULES }));
    if (place === 'started') {
      await world.start(profile);
      const window = world.window(['attach', 'chat']);
      await window.shows('ready');
      return { world, press: (keys: string) => window.type(keys) };
    }
    const tmux = new Tmux(world);
    const pane = await tmux.open(`node ${own.args.join(' ')}`, 'ready');
    await tmux.add('chat', pane, '--profile', profile);
    return { world, press: (keys: string) => tmux.press(pane, '-l', keys) };
  }

  test('gives each reply alone and whole, or says that it could not', async () => {
    const { world } = await chat();
    const lines = Array.from({ length: 60 }, (_, at) => `line ${at + 1}`).join('\n');
    for (let round = 0; round < 2; round++) {
      expect((await world.ask('chat', 'hello')).reply).toBe('got: "hello"');
      expect((await world.ask('chat', 'hello')).reply).toBe('got: "hello"');
      expect((await world.ask('chat', 'lines 60')).reply).toBe(lines);
    }
    if (place === 'started') expect((await world.ask('chat', 'a\nb')).reply).toBe('got: "a\\nb"');
    const { reply, warnings } = await world.ask('chat', 'dump 100');
    expect(reply).toMatch(/row 99$/);
    expect(warnings.some(({ code }) => code === 'REPLY_CUT')).toBe(!reply.startsWith('row 0\n'));
  });

  test("holds for a draft and for the person's dialog", async () => {
    const { world, press } = await chat();
    press('ask');
    await world.agent('chat', { waitingFor: DRAFT });
    const { id } = await world.send('chat', 'later');
    press('\r');
    await world.agent('chat', { status: 'waiting', queued: 1 });
    press('n');
    await world.task(id, { reply: 'got: "later"' });
    expect((await world.run(['screen', 'chat'])).stdout).toContain('key: "n"');
  });

  test('has its dialogs answered with one key, and an interrupted message cleared', async () => {
    const { world } = await chat();
    for (const [message, answer, key] of [
      ['ask', 'approve', 'y'],
      ['menu', 'approve', '1'],
      ['menu', 'deny', '\x1b'],
    ]) {
      const { id } = await world.send('chat', message);
      await world.task(id, { state: 'input-required' });
      await world.json([answer, 'chat']);
      expect((await world.task(id, { state: 'completed' })).reply).toBe(`key: ${JSON.stringify(key)}`);
    }
    const { id } = await world.send('chat', 'hang');
    await world.task(id, { state: 'working' });
    expect((await world.ask('chat', 'next', { priority: 'critical' })).reply).toBe('got: "next"');
    expect((await world.run(['screen', 'chat'])).stdout).not.toContain('got: ""');
  });

  test("routes a mention in the person's turn once, and never their typing", async () => {
    const { world, press } = await chat();
    await world.startFake('bob');
    press('@bob typed');
    await world.agent('chat', { waitingFor: DRAFT });
    press('\r');
    await world.agent('chat', { waitingFor: null, status: 'idle' });
    press('tell bob\r');
    await world.event(({ type, task }) => type === 'task.finished' && task.to === 'bob');
    await world.ask('chat', 'lines 3');
    await world.ask('bob', 'last');
    expect(world.inputsOf('bob')).toEqual(['hello from the chat', 'last']);
  });

  test('does not take a reply in a half-drawn frame for a draft', async () => {
    const { world, press } = await chat('--slow');
    await world.startFake('bob');
    press('tell bob\r');
    await world.event(({ type, task }) => type === 'task.finished' && task.to === 'bob');
    expect(world.inputsOf('bob')).toEqual(['hello from the chat']);
  });

  test('routes mentions when a question came before its first prompt', async () => {
    const { world, press } = await chat('--greet');
    await world.startFake('bob');
    await world.agent('chat', { status: 'waiting' });
    press('y');
    await world.agent('chat', { waitingFor: null, status: 'idle' });
    press('tell bob\r');
    await world.event(({ type, task }) => type === 'task.finished' && task.to === 'bob');
    expect(world.inputsOf('bob')).toEqual(['hello from the chat']);
  });
});
