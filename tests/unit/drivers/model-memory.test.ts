import { expect, it } from 'vitest';
import { Memory } from '../../../src/drivers/model/memory.js';

const exchange = (chars: number) => ({ asked: 'q'.repeat(chars - 1), answered: 'a' });
const lengths = (memory: Memory, thread: string) => memory.of(thread).map(({ asked }) => asked.length + 1);

it('keeps 200,000 characters of a thread, and always its newest exchange', () => {
  const memory = new Memory(20);
  for (const chars of [10, 150_000, 50_000]) memory.keep('t', exchange(chars));
  expect(lengths(memory, 't')).toEqual([150_000, 50_000]);
  memory.keep('t', exchange(900_000));
  expect(lengths(memory, 't')).toEqual([900_000]);
});

it.each([
  [1000, 10],
  [20, 990_000],
])('keeps %i threads of %i characters, and forgets the one that has been quiet longest', (threads, chars) => {
  const memory = new Memory(1);
  for (let thread = 0; thread < threads; thread++) memory.keep(String(thread), exchange(chars));
  for (const thread of ['0', 'new']) memory.keep(thread, exchange(chars));
  expect(['0', '1', '2', 'new'].map((thread) => memory.of(thread).length)).toEqual([1, 0, 1, 1]);
});

it('keeps nothing when it is turned off', () => {
  const memory = new Memory(0);
  memory.keep('t', exchange(10));
  expect(memory.of('t')).toEqual([]);
});
