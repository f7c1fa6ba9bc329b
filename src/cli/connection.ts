import { HubConnection } from '../client/connection.js';
import { Home } from '../system/home.js';
import { projectOf } from '../system/project.js';

/** The hub of SYNAPSE_HOME, seen from the project of the current folder. */
export function connectHere(guest?: string): HubConnection {
  return new HubConnection({ home: new Home() }, { project: projectOf(process.cwd()), guest });
}
