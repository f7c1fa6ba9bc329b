import { describe, expect, test } from 'vitest';
import { InvalidTargetError, SynapseError } from '../../../src/index.js';
import { newWorld } from '../../support/hub-world.js';
import { agentOf, gate } from '../../support/programs.js';

const recipients = ({ tasks }) => tasks.map(({ to }) => to).sort();

async function company(world, answer = ({ to }) => `from ${to}`) {
  for (const name of ['00', '10', '11', '12', '13', '20', '30']) {
    await agentOf(world, name, answer, {
      unit: name[0] === '1' ? 'design' : null,
      groups: name[1] === '0' ? ['managers'] : [],
    });
  }
  return world.hub();
}

describe('targets', () => {
  test('every form reaches each of its agents once', async () => {
    const hub = await company(newWorld());
    const reach = async (target) => recipients(await hub.route({ target, message: 'hello' }));
    expect(await reach('design')).toEqual(['10', '11', '12', '13']);
    expect(await reach('MANAGERS')).toEqual(['00', '10', '20', '30']);
    expect(await reach('design, managers,00')).toEqual(['00', '10', '11', '12', '13', '20', '30']);
    expect(await reach(['11', (await hub.agents())[0].id, 'human'])).toEqual(['00', '11', 'human']);
    expect(await reach('all')).toHaveLength(7);
    expect(recipients(await hub.route({ target: 'broadcast', message: 'hello', sender: '00' }))).not.toContain('00');
    expect(await reach('any:design')).toHaveLength(1);
  });

  test("a unit's members work in parallel, and one failure does not touch the others", async () => {
    const everyoneIn = gate();
    let working = 0;
    const hub = await company(newWorld(), async ({ to }) => {
      if (++working === 4) everyoneIn.open();
      await everyoneIn.opened;
      if (to === '12') throw new Error('Connection refused');
      return `from ${to}`;
    });
    const { tasks } = await hub.route({ target: 'design', message: 'Review designs' }, { wait: true });
    expect(tasks.map(({ reply, error }) => error?.code ?? reply)).toEqual([
      'from 10',
      'from 11',
      'NETWORK_ERROR',
      'from 13',
    ]);
  });

  test('the status filter, any: and all go by the moment of sending', async () => {
    const world = newWorld();
    const hub = await world.hub();
    const team = { groups: ['team'] };
    await agentOf(world, 'busy', () => gate().opened, team);
    await (await agentOf(world, 'gone', undefined, team)).close();
    await agentOf(world, 'idle', undefined, team);
    await world.task((await world.send('busy', 'work')).id, { state: 'working' });

    const reach = async (target, status) =>
      recipients(await hub.route({ target, message: 'hello', filter: { status } }));
    expect(await reach('any:team')).toEqual(['idle']);
    await world.agent('idle', { status: 'idle', queued: 0 });
    expect(await reach('team', 'Idle')).toEqual(['idle']);
    expect(await reach('team', 'RUNNING')).toEqual(['busy', 'idle']);
    expect(await reach('team', 'waiting')).toEqual([]);
    expect(await reach('all')).toEqual(['busy', 'idle']);
    expect(await reach('team')).toEqual(['busy', 'gone', 'idle']);
  });

  test('any: passes over a member that would refuse the sender', async () => {
    const world = newWorld();
    const hub = await world.hub();
    await agentOf(world, 'closed', undefined, { groups: ['pool'], accept: ['human'] });
    await agentOf(world, 'open', undefined, { groups: ['pool'] });
    await agentOf(world, 'asker', async () => (await hub.ask('any:pool', 'hello')).to);
    expect((await world.ask('asker', 'go')).reply).toBe('open');
  });

  test('a misspelt target is refused with the near name, and nothing is stored', async () => {
    const world = newWorld();
    await agentOf(world, 'engineer');
    const hub = await world.hub();
    const error = await hub.route({ target: 'engineer,enginer', message: 'hello' }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InvalidTargetError);
    expect(error).toBeInstanceOf(SynapseError);
    expect(error.message).toContain('Did you mean engineer?');
    expect(await hub.agents()).toHaveLength(1);
    expect((await hub.history()).tasks).toEqual([]);
  });

  test('a word that means two things is refused, and so is asking several', async () => {
    const world = newWorld();
    await agentOf(world, 'review');
    await agentOf(world, 'レビュー係', undefined, { groups: ['review', 'pair'] });
    await agentOf(world, 'third', undefined, { groups: ['pair'] });
    await expect(world.ask('review', 'hello')).rejects.toThrow(/both an agent and a unit or group/);
    await expect(world.ask('pair', 'hello')).rejects.toThrow(/stands for 2 agents/);
    await expect(world.ask('program', 'hello')).rejects.toThrow(/more than one agent/);
    expect((await world.ask('＠レビュー係', 'hello')).state).toBe('completed');
  });
});
