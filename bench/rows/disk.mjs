import { closeSync, fdatasyncSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { compare } from '../measuring.mjs';

export async function* measure(stage) {
  const file = openSync(join(stage.dir, 'sync'), 'w');
  const page = Buffer.alloc(4096);
  const { floor } = await compare({ floor: () => writeSync(file, page) && fdatasyncSync(file) }, { each: 20 });
  closeSync(file);
  yield { work: 'one synced write to the disk', unit: 'ms', floor };
}
