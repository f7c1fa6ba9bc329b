import { existsSync } from 'node:fs';
import { HUB_UNREACHABLE, httpCall } from '../client/endpoint.js';
import { lastLaunch } from '../client/start-hub.js';
import { hasCode, messageOf } from '../model/errors.js';
import type { NodeStatus } from '../model/nodes.js';
import type { HubStatus } from '../protocol/rpc.js';
import { refuseIfNewer } from '../store/migrate.js';
import type { Home } from '../system/home.js';
import { checkCertificates } from './certificates.js';
import { type Diagnosis, examine, type Finding, ok, problem, warning } from './finding.js';

const PATIENCE_MS = 10_000;

/** Starts no hub, and changes no data. */
export async function checkHub(home: Home): Promise<Finding[]> {
  const patience = AbortSignal.timeout(PATIENCE_MS);
  const asking = httpCall<HubStatus>({ home }, 'GET', '/api/hub', patience);
  const status = await asking.catch(() => undefined);
  return [
    await examine('hub', `See ${home.file('logs', 'hub.log')}.`, () => checkProcess(home, asking, patience)),
    ...(status?.nats ? [{ check: 'nats', ...checkNats(status.nats) }] : []),
    ...(status ? await checkCertificates(home, status) : []),
    await examine('database', 'Mend `sqlite` and `home` first, and close any program that has locked the file.', () =>
      checkDatabase(home.file('synapse.db')),
    ),
  ];
}

async function checkProcess(home: Home, asking: Promise<HubStatus>, patience: AbortSignal): Promise<Diagnosis> {
  const log = home.file('logs', 'hub.log');
  try {
    const { pid, url, version } = await asking;
    const detail = `${version}, pid ${pid}, at ${url}`;
    if (version === SYNAPSE_VERSION) return ok(detail);
    return warning(
      `${detail}, but this command is ${SYNAPSE_VERSION}.`,
      'Run `synapse hub stop`, then `synapse hub start`. Agents keep running.',
    );
  } catch (error) {
    if (patience.aborted)
      return problem(
        `It took the connection, but did not answer in ${PATIENCE_MS / 1000} s.`,
        `Kill the pid of the last "hub started" in ${log}. The next command starts a new hub, and nothing is lost.`,
      );
    if (!hasCode(error, HUB_UNREACHABLE)) throw error;
    if (!lastLaunch(home)) return ok('not running; the first command that needs it starts it');
    return warning(
      'It ended without `synapse hub stop`.',
      `Run \`synapse hub start\`. If it crashed, ${log} says why.`,
    );
  }
}

function checkNats({ node, servers, fault, unsent }: NodeStatus): Diagnosis {
  if (fault === null) return ok(`the node ${node}, on ${servers.join(', ')}`);
  return warning(fault, `The hub works locally and keeps trying. Batches of mail that wait: ${unsent}.`);
}

async function checkDatabase(file: string): Promise<Diagnosis> {
  if (!existsSync(file)) return ok('none yet');
  const damaged = (how: unknown): Diagnosis =>
    problem(
      `${file} is damaged: ${how}`,
      'Stop the hub. Restore the file from a backup, or move it away with its -wal and -shm files.',
    );
  const { SqliteFile, sqliteFault } = await import('../store/sqlite.js');
  let db: InstanceType<typeof SqliteFile> | undefined;
  try {
    db = new SqliteFile(file, { readOnly: true, timeout: PATIENCE_MS / 2 });
    refuseIfNewer(db);
    const verdict = db.prepare('PRAGMA quick_check(1)').pluck().get();
    return verdict === 'ok' ? ok(`${file}, intact`) : damaged(verdict);
  } catch (error) {
    if (hasCode(error, 'STORE_TOO_NEW')) return problem(messageOf(error), 'Leave the file as it is.');
    if (sqliteFault(error) === 'corrupt') return damaged(messageOf(error));
    throw error;
  } finally {
    db?.close();
  }
}
