import { AgentTable } from './agents.js';
import { Database } from './database.js';
import { EventTable } from './events.js';
import { TaskTable } from './tasks.js';
import { ThreadTable } from './threads.js';

export class Store extends Database {
  readonly agents: AgentTable = new AgentTable(this);
  readonly tasks: TaskTable = new TaskTable(this);
  readonly threads: ThreadTable = new ThreadTable(this);
  readonly events: EventTable = new EventTable(this);
}
