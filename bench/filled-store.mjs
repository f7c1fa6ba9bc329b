import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';

/** Enough for a full page of history. */
export const FEW = 50;

/** Sends some real messages to `echo`, copies the first with its task and events up to `count`, and connects again. */
export async function hubWith(stage, count) {
  const serve = async (hub) => (await hub.serve({ name: 'echo' }, ({ content }) => content)) && hub;
  const first = await serve(await stage.connect());
  for (let n = 0; n < FEW; n++) await first.ask('echo', 'a message of an ordinary length, '.repeat(4));
  await first.close();
  await stage.synapse(['hub', 'stop']);

  const db = new DatabaseSync(join(stage.home, 'synapse.db'));
  const copy = (table, where, changed) => {
    const columns = db
      .prepare(`PRAGMA table_info(${table})`)
      .all()
      .map(({ name }) => changed[name] ?? name);
    db.exec(`WITH RECURSIVE numbers (n) AS (SELECT ${FEW} UNION ALL SELECT n + 1 FROM numbers WHERE n < ${count})
      INSERT INTO ${table} SELECT ${columns} FROM numbers CROSS JOIN (SELECT * FROM ${table} WHERE ${where} LIMIT 9) WHERE n > ${FEW}`);
  };
  const id = "printf('%020d', n)";
  copy('messages', 'seq = 1', { seq: 'n', id, threadId: id });
  copy('tasks', 'seq = 1', { seq: 'n', id, messageSeq: 'n' });
  copy('events', 'taskSeq = 1', { seq: 'NULL', taskSeq: 'n' });
  if (db.prepare('SELECT count(*) AS n FROM tasks').get().n !== count) throw new Error('The store was not filled.');
  db.close();
  return serve(await stage.connect());
}
