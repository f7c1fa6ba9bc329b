-- Times are milliseconds since 1970. Columns marked JSON hold JSON text.

CREATE TABLE agents (
  key INTEGER PRIMARY KEY AUTOINCREMENT, -- outlives the id, which changes with the port
  id TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  named INTEGER NOT NULL,                -- the person chose the name
  port INTEGER NOT NULL,
  traits TEXT NOT NULL,                  -- JSON
  relaunch TEXT,                         -- JSON
  run TEXT,                              -- SHA-256 of the credential of its latest run
  running INTEGER NOT NULL,
  lastReport INTEGER NOT NULL,           -- the number of that run's last stored report
  pause TEXT                             -- JSON: until when, and why, its mailbox waits
) STRICT;

CREATE TABLE messages (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL,
  authority TEXT NOT NULL,               -- who the connection was: human, synapse, agent:<key>
  origin TEXT NOT NULL,                  -- the authority of its thread's first message
  sender TEXT NOT NULL,                  -- the name that is shown
  senderKey INTEGER,                     -- the agent that hears of its outcome
  target TEXT NOT NULL,
  threadId TEXT NOT NULL,
  hop INTEGER NOT NULL,
  kind TEXT NOT NULL,                    -- message, response or notice
  type TEXT,
  correlationId TEXT,
  format TEXT NOT NULL,
  submit INTEGER NOT NULL,
  respond INTEGER NOT NULL,              -- 1: the answer goes back to the sender. 2: the sender waits for it
  quiet INTEGER NOT NULL,                -- a notice caused it, so its failure causes no notice
  timeout INTEGER,
  checks TEXT,                           -- JSON
  context TEXT,                          -- JSON
  payload TEXT,                          -- JSON
  content TEXT NOT NULL,
  UNIQUE (id, authority)
) STRICT;
CREATE INDEX messages_by_thread ON messages (threadId);
CREATE INDEX messages_by_sender ON messages (senderKey) WHERE senderKey IS NOT NULL;
CREATE INDEX messages_by_token ON messages (authority) WHERE authority GLOB 'token:*';
CREATE INDEX messages_by_correlation ON messages (correlationId) WHERE correlationId IS NOT NULL;

CREATE TABLE tasks (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  messageSeq INTEGER NOT NULL,
  agentKey INTEGER NOT NULL,             -- 0 is the person
  recipient TEXT NOT NULL,
  rank INTEGER NOT NULL,                 -- 0 is critical
  state TEXT NOT NULL,
  place TEXT,                            -- mailbox, folded, agent, checking, person or dead; null once it is over
  carrier INTEGER,                       -- the task that a folded update travels with
  attempts INTEGER NOT NULL,
  confirmed INTEGER NOT NULL DEFAULT 0,  -- the agent has confirmed the latest attempt
  steer INTEGER NOT NULL,                -- it may go into a turn that is under way
  failedChecks INTEGER NOT NULL DEFAULT 0,
  noteBytes INTEGER NOT NULL DEFAULT 0,
  answered INTEGER NOT NULL,             -- its outcome has reached the sender
  queuedAt INTEGER NOT NULL,
  expiresAt INTEGER,
  dueAt INTEGER,                         -- when it expires in the mailbox, or times out at the agent
  deliveredAt INTEGER,
  finishedAt INTEGER,
  question TEXT,
  progress TEXT,                         -- JSON
  warnings TEXT,                         -- JSON
  error TEXT,                            -- JSON
  verification TEXT,                     -- JSON
  feedback TEXT,                         -- what failed checks send back in place of the message
  unchecked TEXT,                        -- JSON: the end of a turn whose checks are running
  reportId TEXT,                         -- the authority and id of the report that ended it
  result TEXT,                           -- JSON
  reply TEXT
) STRICT;
CREATE INDEX tasks_by_place ON tasks (place, agentKey, rank) WHERE place IS NOT NULL;
CREATE INDEX tasks_by_message ON tasks (messageSeq);
CREATE INDEX tasks_by_agent ON tasks (agentKey);
CREATE INDEX tasks_by_report ON tasks (reportId) WHERE reportId IS NOT NULL;
CREATE INDEX tasks_by_due ON tasks (dueAt) WHERE dueAt IS NOT NULL;
-- Every end but `completed` has an error. Nearly all tasks complete, so those are found by walking back from the newest.
CREATE INDEX tasks_by_bad_end ON tasks (state) WHERE error IS NOT NULL;

-- Only threads that were halted, or that a person spoke in after their start, have a row.
CREATE TABLE threads (
  id TEXT PRIMARY KEY,
  countsAfter INTEGER NOT NULL,          -- the budget counts messages after this one
  halted TEXT                            -- why
) STRICT, WITHOUT ROWID;

CREATE TABLE events (
  seq INTEGER PRIMARY KEY,               -- the newest row is never deleted, so no number is used twice
  type TEXT NOT NULL,
  at INTEGER NOT NULL,
  taskSeq INTEGER,
  state TEXT,                            -- the task's state at that moment
  data TEXT                              -- JSON: the rest of the event
) STRICT;

-- Artifacts, questions and answers during a task.
CREATE TABLE notes (
  seq INTEGER PRIMARY KEY,
  taskSeq INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
  note TEXT NOT NULL                     -- JSON
) STRICT;
CREATE INDEX notes_by_task ON notes (taskSeq);

CREATE TABLE tokens (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  hash TEXT NOT NULL UNIQUE,             -- SHA-256 of the secret
  scope TEXT NOT NULL,                   -- JSON
  createdAt INTEGER NOT NULL
) STRICT;
