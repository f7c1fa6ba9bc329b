import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { NumberedReport } from '../protocol/rpc.js';
import type { Home } from './home.js';

/** What one run could not tell a hub, as JSON lines in the home. If the run never comes back, the hub reads them. */
export class ReportSpool {
  readonly #home: Home;
  readonly #path: string;

  /** `run` is the hash of the run's credential, by which the hub knows it. */
  constructor(home: Home, run: string) {
    this.#home = home;
    this.#path = home.file('run', 'reports', `${run}.jsonl`);
  }

  add(reports: NumberedReport[]): void {
    if (!existsSync(this.#home.dir)) return; // A home that was deleted stays so.
    mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
    // A write that broke off has left half a line.
    const lines = reports.map((report) => `\n${JSON.stringify(report)}`);
    appendFileSync(this.#path, lines.join(''), { mode: 0o600, flush: true });
  }

  read(): NumberedReport[] {
    if (!existsSync(this.#path)) return [];
    return readFileSync(this.#path, 'utf8')
      .split('\n')
      .flatMap((line) => {
        try {
          return [JSON.parse(line) as NumberedReport];
        } catch {
          return [];
        }
      });
  }

  remove(): void {
    rmSync(this.#path, { force: true });
  }
}
