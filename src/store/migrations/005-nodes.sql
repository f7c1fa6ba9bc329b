-- This hub among others. There is one row, from the first time that it is given a NATS server.
CREATE TABLE own_node (
  instance TEXT NOT NULL,                -- tells this hub from another that asks for the same name
  joined TEXT                            -- a hash of the name and servers of its last connection
) STRICT;

-- The other hubs. Their agents have rows in `agents`.
CREATE TABLE nodes (
  name TEXT PRIMARY KEY,
  instance TEXT NOT NULL,
  received INTEGER NOT NULL,             -- the `seq`, in its outbox, of the last batch that was applied here
  sent INTEGER NOT NULL,                 -- the `seq` of the last batch for it that has left the outbox
  publicKey TEXT                         -- checks its verdicts
) STRICT, WITHOUT ROWID;

-- Letters to other nodes, written with the change that owes them, and kept until NATS has them.
CREATE TABLE outbox (
  node TEXT NOT NULL,
  seq INTEGER NOT NULL,
  letters TEXT NOT NULL,                 -- JSON
  PRIMARY KEY (node, seq)
) STRICT;

-- What has arrived of a batch that is too large for one NATS message.
CREATE TABLE pieces (
  node TEXT NOT NULL,
  seq INTEGER NOT NULL,
  start INTEGER NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (node, seq, start)
) STRICT;
