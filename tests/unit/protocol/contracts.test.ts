import { expect, test } from 'vitest';
import { CONTRACTS } from '../../../src/protocol/operations/index.js';

const files = import.meta.glob(['../../../src/protocol/operations/*.ts', '!**/index.ts'], { eager: true });
const groups = Object.values(files).flatMap((file) => Object.entries(file).filter(([name]) => /^[A-Z_]+$/.test(name)));
const routes = Object.values(CONTRACTS).flatMap(({ input, http = [] }) => http.map((one) => ({ ...one, input })));

test('every group of contracts is listed, and no two operations share a name', () => {
  expect(groups.flatMap(([, group]) => Object.keys(group)).sort()).toEqual(Object.keys(CONTRACTS).sort());
});

test('no two operations share a route', () => {
  const shapes = routes.map(({ route }) => route.replace(/:\w+/g, ':'));
  expect(shapes).toEqual([...new Set(shapes)]);
});

test('whatever a route hands its operation is a field of the input', () => {
  for (const { route, input, query, bodyAs = [], fixed } of routes) {
    const fields = [route.match(/(?<=:)\w+/g) ?? [], Object.keys({ ...query?.shape, ...fixed }), bodyAs].flat();
    expect(Object.keys(input.shape), route).toEqual(expect.arrayContaining(fields));
  }
});

test('a client repeats a send after a crash, and never an answer or a cancel', () => {
  expect(SYNAPSE_REPEATABLE).toEqual(expect.arrayContaining(['route', 'publish', 'task']));
  for (const name of ['answer', 'answerQuestion', 'reply', 'cancel']) expect(SYNAPSE_REPEATABLE).not.toContain(name);
});
