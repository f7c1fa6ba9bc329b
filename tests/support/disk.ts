import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** The files of the home that hold the text. */
export function holding(world, text: string) {
  return readdirSync(world.home, { recursive: true, encoding: 'utf8' }).filter((name) => {
    const path = join(world.home, name);
    return statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(text);
  });
}
