-- Attested runs. Their output is not kept: the receipt signs it, and the report holds it.
CREATE TABLE receipts (
  receipt TEXT PRIMARY KEY,
  authority TEXT NOT NULL,
  sender TEXT NOT NULL,
  command TEXT NOT NULL,
  cwd TEXT NOT NULL,
  exitCode INTEGER NOT NULL,
  recordedAt INTEGER NOT NULL
) STRICT;

CREATE INDEX receipts_by_time ON receipts (recordedAt);
