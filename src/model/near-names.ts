import { nameKey } from './agent.js';

const MOST_SUGGESTIONS = 3;
/** Only this much of a name is compared, which bounds the work on a target of any length. */
const COMPARED_LENGTH = 100;
/** A shorter piece is part of too many names to say anything. */
const SHORTEST_PART = 3;

/** The names that `wanted` may be a slip for, best first. */
export function nearNames(wanted: string, names: Iterable<string>): string[] {
  const key = nameKey(wanted).slice(0, COMPARED_LENGTH);
  const slipsAllowed = Math.max(1, Math.round(key.length / 3));
  return [...new Set(names)]
    .map((name) => {
      const other = nameKey(name).slice(0, COMPARED_LENGTH);
      return { name, distance: editDistance([...key], [...other]), overlaps: holds(key, other) || holds(other, key) };
    })
    .filter(({ distance, overlaps }) => overlaps || (distance <= slipsAllowed && distance < key.length))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MOST_SUGGESTIONS)
    .map(({ name }) => name);
}

function holds(whole: string, part: string): boolean {
  return part.length >= SHORTEST_PART && whole.includes(part);
}

/** Counts added, dropped and changed characters, and swapped neighbours. */
function editDistance(from: string[], to: string[]): number {
  const table: number[][] = [];
  const cost = (i: number, j: number): number => (i === 0 || j === 0 ? i + j : (table[i]?.[j] ?? Infinity));
  for (let i = 1; i <= from.length; i++) {
    const row: number[] = [];
    table[i] = row;
    for (let j = 1; j <= to.length; j++) {
      const swapped = i > 1 && j > 1 && from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1];
      row[j] = Math.min(
        cost(i - 1, j) + 1,
        cost(i, j - 1) + 1,
        cost(i - 1, j - 1) + (from[i - 1] === to[j - 1] ? 0 : 1),
        swapped ? cost(i - 2, j - 2) + 1 : Infinity,
      );
    }
  }
  return cost(from.length, to.length);
}
