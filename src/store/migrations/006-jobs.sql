-- A task stays open between its turns, at the place 'waiting'. `unchecked` then holds the end of its latest turn.
ALTER TABLE messages ADD COLUMN parentId TEXT;                   -- the task during which it was sent, or that it answers into
ALTER TABLE messages ADD COLUMN blocks INTEGER NOT NULL DEFAULT 0; -- that task does not end before this one has
CREATE INDEX messages_by_parent ON messages (parentId) WHERE blocks;

ALTER TABLE tasks ADD COLUMN waitingFor TEXT;                    -- JSON
ALTER TABLE tasks ADD COLUMN turns TEXT;                         -- JSON; null for a task of one turn

-- JSON: the subagents and commands that it began and that still run. They may outlast the task.
ALTER TABLE tasks ADD COLUMN background TEXT;
CREATE INDEX tasks_with_background ON tasks (agentKey) WHERE background IS NOT NULL;
