-- Push notifications. The task's events are the queue, so a webhook only keeps its place in them.
CREATE TABLE webhooks (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  taskSeq INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
  authority TEXT NOT NULL,               -- who set it; nobody else sees it
  id TEXT NOT NULL,
  version TEXT NOT NULL,                 -- the A2A version that it is called in
  config TEXT NOT NULL,                  -- JSON
  cursor TEXT,                           -- JSON: how far it has been told; null once there is no more to tell
  UNIQUE (taskSeq, authority, id)
) STRICT;
CREATE INDEX webhooks_open ON webhooks (seq) WHERE cursor IS NOT NULL;
