import { type Agent, nameKey } from '../../src/core/agent.js';
import { ANY } from '../../src/core/targets.js';
import { addressOf } from '../state/team.js';
import { words } from '../words/index.js';

const MOST_SUGGESTIONS = 8;
// A Japanese keyboard types the full-width signs.
const LEADING_NAME = /[\s,，、]*[@＠]([^\s,，、@＠]+)/y;
const NAME_AT_END = /(?<=^|[\s,，、])[@＠]([^\s,，、@＠]{0,200})$/;

export interface Suggestion {
  address: string;
  detail: string;
}

/** The @names that a text begins with are its recipients. Any later one is only text. */
export function readAddressed(text: string): { targets: string[]; content: string } {
  const targets: string[] = [];
  let end = 0;
  LEADING_NAME.lastIndex = 0;
  for (let found = LEADING_NAME.exec(text); found; found = LEADING_NAME.exec(text)) {
    targets.push(found[1] as string);
    end = LEADING_NAME.lastIndex;
  }
  return { targets, content: targets.length > 0 ? text.slice(end).replace(/^[\s,，、]+/, '') : text };
}

/** The part of an @name that stands just before the caret. */
export function nameBeingTyped(beforeCaret: string): string | undefined {
  return NAME_AT_END.exec(beforeCaret)?.[1];
}

export function suggest(typed: string, agents: Agent[]): Suggestion[] {
  const t = words();
  const sets = new Map(
    agents.flatMap(({ unit, groups }) => [
      ...groups.map((group) => [group, t.group] as const),
      ...(unit === null ? [] : [[unit, t.unit] as const]),
    ]),
  );
  const all: Suggestion[] = [
    ...agents
      .toSorted((a, b) => Number(a.status === 'stopped') - Number(b.status === 'stopped'))
      .map((agent) => ({ address: addressOf(agent), detail: `${agent.profile} · ${t.statuses[agent.status]}` })),
    ...[...sets].map(([address, detail]) => ({ address, detail })),
    { address: 'all', detail: t.everyone },
    ...(typed ? [...sets].map(([set, detail]) => ({ address: ANY + set, detail })) : []),
  ];
  const key = nameKey(typed);
  const rank = ({ address }: Suggestion): number => (nameKey(address) === key ? 0 : nameKey(address).indexOf(key) + 1);
  return all
    .filter(({ address }) => nameKey(address).includes(key))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_SUGGESTIONS);
}
