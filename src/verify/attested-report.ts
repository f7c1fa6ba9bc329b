// Writes the report of a run, in either version.
import { SynapseError } from '../model/errors.js';
import { sha256 } from '../system/home.js';
import { commandLine } from './command-line.js';
import { ifJson, type Json, JsonNumber, readJson, writeJson } from './exact-json.js';
import { type EvidenceReport, LARGEST_REPORT, MARKERS } from './report.js';
import { outputOf } from './run-command.js';

export interface Attested extends Pick<EvidenceReport, 'status' | 'timestamp' | 'command' | 'evidence' | 'receipt'> {
  data: Json;
}

// A model copies the report word by word, so a long output is not given twice.
const LONGEST_REPEAT = 1000;
// Terminals and models drop or change invisible characters, and an @name in an answer could be routed as a mention.
const FRAGILE = /[\x7f-\xa0\p{Cf}\u2028\u2029]|(?<!\w)[@＠]/gu;

function sturdyJson(value: Json, margin?: string): string {
  const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return writeJson(value, margin).replace(FRAGILE, (char) => char.split('').map(escapeUnit).join(''));
}

/** With a `key`, the output stands under that key of DATA. */
export function describeRun(
  words: string[],
  run: { stdout: string; stderr: string; exitCode: number },
  key: string | undefined,
): Attested {
  const { value, exitCode } = outputOf(run);
  const raw = sturdyJson(value);
  const evidence = [
    `RAW_RESPONSE: ${raw.length > LONGEST_REPEAT ? 'as in DATA' : raw}`,
    `EXIT_CODE: ${exitCode}`,
    ...(run.stderr.trim() ? [`STDERR: ${sturdyJson(run.stderr)}`] : []),
  ];
  return {
    status: exitCode === 0 ? 'SUCCESS' : 'FAIL',
    timestamp: new Date().toISOString(),
    command: commandLine(words),
    data: key === undefined ? value : new Map([[key, value]]),
    evidence: evidence.join('\n'),
  };
}

/** Throws rather than write a report that could not be read back. */
export function writeReport(report: Attested, version: 1 | 2): string {
  const text = version === 1 ? version1(report) : version2(report);
  if (Buffer.byteLength(text) >= LARGEST_REPORT || ifJson(() => readJson(writeJson(report.data))) === undefined)
    throw new SynapseError('TOO_LARGE', 'The output is too large or too deep for a report. Ask the command for less.');
  return text;
}

function version1({ status, timestamp, command, data, evidence, receipt }: Attested): string {
  const [start, dataStart, dataEnd, evidenceStart, evidenceEnd, end] = MARKERS;
  const json = sturdyJson(data, '');
  const fields = [
    `STATUS: ${status}`,
    `TIMESTAMP: ${timestamp}`,
    `COMMAND: ${command}`,
    `CHECKSUM: sha256:${sha256(`${json}\n`)}`,
    ...(receipt ? [`RECEIPT: ${receipt}`] : []),
  ];
  return [start, ...fields, '', dataStart, json, dataEnd, '', evidenceStart, evidence, evidenceEnd, '', end].join('\n');
}

function version2({ status, timestamp, command, data, evidence, receipt }: Attested): string {
  const checksum = `sha256:${sha256(writeJson(data))}`;
  const fields = { version: new JsonNumber('2'), status, timestamp, command, checksum, receipt: receipt ?? null };
  return sturdyJson(new Map(Object.entries<Json>({ ...fields, data, evidence })), '');
}
