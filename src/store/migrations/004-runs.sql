-- Runs of workflows. A run keeps its own copy of the workflow and of each step's outcome, so it can be resumed after
-- the file has changed or its tasks have been forgotten.

CREATE TABLE runs (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,               -- also its thread
  name TEXT NOT NULL,
  file TEXT NOT NULL,
  project TEXT,                          -- where its targets are looked up
  state TEXT NOT NULL,                   -- running, completed, failed or canceled
  pid INTEGER NOT NULL,                  -- the process that coordinates it
  revivals INTEGER NOT NULL DEFAULT 0,   -- how often it was resumed after it had failed
  startedAt INTEGER NOT NULL,
  finishedAt INTEGER,
  error TEXT,
  plan TEXT NOT NULL,                    -- JSON: the ids of its steps, by stage
  inputs TEXT NOT NULL,                  -- JSON
  workflow TEXT NOT NULL                 -- JSON
) STRICT;

CREATE TABLE run_steps (
  seq INTEGER PRIMARY KEY,
  runId TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  step TEXT NOT NULL,
  round INTEGER NOT NULL,
  type TEXT NOT NULL,                    -- TASK_ASSIGNMENT or ESCALATION
  taskId TEXT,                           -- null when nothing could be sent
  recipient TEXT,
  startedAt INTEGER NOT NULL,
  finishedAt INTEGER,
  outcome TEXT,                          -- JSON
  UNIQUE (runId, step, type, round)
) STRICT;
