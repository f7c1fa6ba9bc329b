// What the store needs of its SQLite binding. Another binding must pass this too.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { takeLock } from '../../../src/store/lock.js';
import { SqliteFile, sqliteFault } from '../../../src/store/sqlite.js';

function newFile() {
  const dir = mkdtempSync(join(tmpdir(), 'synapse-sqlite-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return join(dir, 'test.db');
}

function open(file = newFile()) {
  const db = new SqliteFile(file, { timeout: 0 });
  onTestFinished(() => db.close());
  return db;
}

function faultOf(action) {
  try {
    action();
  } catch (error) {
    return sqliteFault(error);
  }
  return 'none';
}

test('any text is stored, compared and read whole, however it is bound', () => {
  const db = open(':memory:');
  db.exec('CREATE TABLE t (mark TEXT, a TEXT, n INTEGER, b TEXT) STRICT');
  const text = fc.string({ unit: fc.constantFrom('\0', 'a', '日', '😀', "'", '?', '@', '\n') });
  const insert = db.prepare("INSERT INTO t VALUES ('it''s ? or @a', ?, ?, ?)");
  const select = db.prepare('SELECT * FROM t WHERE rowid = @id AND a = @a AND b = @ab');
  const plucked = db.prepare('SELECT b FROM t WHERE rowid = ? AND a = ?').pluck();
  fc.assert(
    fc.property(text, text, (a, b) => {
      const id = insert.run([a, 7], b).lastInsertRowid;
      expect(select.get({ id, a, ab: b, unused: '\0' })).toEqual({ mark: "it's ? or @a", a, n: 7, b });
      expect([plucked.get(id, a), plucked.all(id, a), [...plucked.iterate(id, a)]]).toEqual([b, [b], [b]]);
      expect(plucked.get(id, `${a}\0`)).toBeUndefined();
    }),
  );
});

test('half a surrogate pair becomes one replacement character, and the rest stays', () => {
  const echo = open(':memory:').prepare('SELECT ?').pluck();
  expect([echo.get('a\ud83db'), echo.get('a\ud83d\0b')]).toEqual(['a\ufffdb', 'a\ufffd\0b']);
});

test('integers are exact as far as a number can be', () => {
  const db = open(':memory:');
  db.exec('CREATE TABLE t (n INTEGER) STRICT');
  db.prepare('INSERT INTO t VALUES (?)').run(Number.MAX_SAFE_INTEGER);
  expect(db.prepare('SELECT n, typeof(n) FROM t').raw().get()).toEqual([Number.MAX_SAFE_INTEGER, 'integer']);
});

test('a loop that ends early leaves no read open to block a checkpoint', () => {
  const db = open();
  db.exec('PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1), (2), (3)');
  const [first] = db.prepare('SELECT n FROM t').pluck().iterate();
  expect(first).toBe(1);
  expect(db.prepare('PRAGMA wal_checkpoint(TRUNCATE)').get()).toMatchObject({ busy: 0, log: 0 });
});

test('a locked, a corrupt and a full file are told apart', () => {
  const [holder, garbage, small] = [open(), newFile(), open()];
  holder.exec('BEGIN EXCLUSIVE');
  writeFileSync(garbage, 'x'.repeat(4096));
  small.exec('CREATE TABLE t (a); PRAGMA max_page_count = 2');
  expect([
    faultOf(() => open(holder.file).exec('BEGIN IMMEDIATE')),
    faultOf(() => open(garbage).exec('CREATE TABLE t (a)')),
    faultOf(() => small.prepare('INSERT INTO t VALUES (?)').run('x'.repeat(100_000))),
    sqliteFault(new Error('of something else')),
  ]).toEqual(['locked', 'corrupt', 'other', undefined]);
});

test('a lock has one holder, and is free once released', () => {
  const file = newFile();
  const release = takeLock(file);
  expect(takeLock(file)).toBeUndefined();
  release();
  const again = takeLock(file);
  expect(again).toBeDefined();
  again();
});
