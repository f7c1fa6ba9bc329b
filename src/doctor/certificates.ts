import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:tls';
import { openSession } from '../client/endpoint.js';
import type { Agent } from '../model/agent.js';
import type { HubStatus } from '../protocol/rpc.js';
import type { Home } from '../system/home.js';
import { readPem } from '../tls/pem-files.js';
import { renewalFaultFile } from '../tls/renewal.js';
import { type Diagnosis, examine, type Finding, ok, problem, warning } from './finding.js';

const SOON_MS = 14 * 86_400_000;
const PATIENCE_MS = 10_000;
const RENEW = 'Replace its files with a new pair. The next connection gets it, with no restart.';

/** A certificate is checked as it is loaded, but may run out while it is served. */
export async function checkCertificates(home: Home, { certFile, version }: HubStatus): Promise<Finding[]> {
  const advice = `See ${home.file('logs', 'hub.log')}.`;
  const findings = certFile ? [await examine('certificate', advice, () => checkFile(certFile))] : [];
  // Another release may not speak our protocol.
  if (version !== SYNAPSE_VERSION) return findings;
  for (const { name, httpsUrl, status } of await agentsOf(home)) {
    if (!httpsUrl || status === 'stopped') continue;
    findings.push(await examine('certificate', advice, async () => checkDates(name, await servedAt(httpsUrl))));
  }
  return findings;
}

function checkFile(file: string): Diagnosis {
  const [, certificate] = readPem(file, 'certificate', (pem) => new X509Certificate(pem));
  const dates = checkDates(file, certificate);
  const faultFile = renewalFaultFile(file);
  if (!existsSync(faultFile)) return dates;
  return problem(
    `${dates.detail}\nIts last renewal failed: ${readFileSync(faultFile, 'utf8')}`,
    'Mend that. The hub tries again within an hour, and at its next start.',
  );
}

function checkDates(whose: string, { validFrom, validTo }: X509Certificate): Diagnosis {
  const left = Date.parse(validTo) - Date.now();
  if (left < 0) return problem(`${whose}: expired on ${validTo}, so clients refuse it.`, RENEW);
  // One that is made to last only days is not ending soon from its start.
  const soon = Math.min(SOON_MS, (Date.parse(validTo) - Date.parse(validFrom)) / 4);
  return left < soon ? warning(`${whose}: expires on ${validTo}.`, RENEW) : ok(`${whose}: valid until ${validTo}`);
}

async function agentsOf(home: Home): Promise<Agent[]> {
  const { peer } = await openSession({ home }, {});
  return (await peer.call('overview', {}).finally(() => peer.socket.destroy())).agents;
}

// An agent's port is on loopback, and nothing is sent: the certificate is only read.
async function servedAt(url: string): Promise<X509Certificate> {
  const { hostname, port } = new URL(url);
  const socket = connect({ host: hostname, port: Number(port), rejectUnauthorized: false });
  try {
    await once(socket, 'secureConnect', { signal: AbortSignal.timeout(PATIENCE_MS) });
    return new X509Certificate(socket.getPeerCertificate().raw);
  } finally {
    socket.destroy();
  }
}
