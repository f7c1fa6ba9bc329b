// Layer 1: finds the report in a text, in either version, and checks its form.
import { messageOf } from '../model/errors.js';
import { brief, DEEPEST_JSON, ifJson, type Json, JsonNumber, readJsonAt, writeJson } from './exact-json.js';

export interface EvidenceReport {
  status: string;
  timestamp: string;
  command: string;
  checksum: string;
  receipt?: string;
  /** The text between the DATA markers, with its final line end. */
  data: string;
  /** The same with the indentation that the whole report has, which the checksum may cover instead. */
  indentedData?: string;
  evidence: string;
}

/** Says why a report is invalid. */
export class ReportFault extends Error {}

export const LARGEST_REPORT = 8 * 1024 * 1024;
export const MARKERS = [
  '===PROTOCOL_START===',
  '===DATA_START===',
  '===DATA_END===',
  '===EVIDENCE_START===',
  '===EVIDENCE_END===',
  '===PROTOCOL_END===',
] as const;

const STATUSES = ['SUCCESS', 'FAIL', 'WARNING', 'HALLUCINATION'];
const TWO_REPORTS = 'The text holds more than one report. Give exactly one.';
const JSON_OPENING = /\{\s*"version"\s*:\s*2\s*,\s*"status"/;
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?$/i;

type Fields = (name: string) => Json | undefined;

export function readReport(given: string): EvidenceReport {
  if (Buffer.byteLength(given) > LARGEST_REPORT)
    throw new ReportFault(`The text is larger than ${LARGEST_REPORT} bytes.`);
  const lines = given.replace(/^\ufeff/, '').split(/\r\n?|\n/);
  const places = MARKERS.map((): number[] => []);
  lines.forEach((line, index) => {
    places[MARKERS.indexOf(line.trim().toUpperCase() as (typeof MARKERS)[number])]?.push(index);
  });
  return places.some((found) => found.length > 0) ? readMarked(lines, places) : readVersion2(lines.join('\n'));
}

function readMarked(lines: string[], places: number[][]): EvidenceReport {
  if (places[0]?.[1] !== undefined) throw new ReportFault(TWO_REPORTS);
  const [start = 0, dataStart = 0, dataEnd = 0, evidenceStart = 0, evidenceEnd = 0, end = 0] = places.map(
    ([line, again], index) => {
      if (line === undefined) throw missingMarker(MARKERS[index]);
      if (again !== undefined) throw new ReportFault(`The marker ${MARKERS[index]} appears more than once.`);
      if (line < (places[index - 1]?.[0] ?? 0))
        throw new ReportFault(`The marker ${MARKERS[index]} must come after ${MARKERS[index - 1]}.`);
      return line;
    },
  );
  const between = (from: number, to: number): string[] => lines.slice(from + 1, to);
  if (JSON_OPENING.test([...between(-1, start), ...between(end, lines.length)].join('\n')))
    throw new ReportFault(TWO_REPORTS);

  const fields = readFields([
    ...between(start, dataStart),
    ...between(dataEnd, evidenceStart),
    ...between(evidenceEnd, end),
  ]);
  const margin = /^\s*/.exec(lines[start] ?? '')?.[0] ?? '';
  const data = between(dataStart, dataEnd).map((line) => `${line}\n`);
  return {
    ...checkFields(fields),
    data: data.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line)).join(''),
    indentedData: margin ? data.join('') : undefined,
    evidence: between(evidenceStart, evidenceEnd).join('\n'),
  };
}

function missingMarker(marker: string | undefined): ReportFault {
  return new ReportFault(`The marker ${marker} is missing. It stands on a line of its own.`);
}

function readFields(lines: string[]): Fields {
  const fields = new Map<string, string>();
  for (const line of lines.map((one) => one.trim()).filter(Boolean)) {
    const [, written, value = ''] = /^([\w-]{1,64}):(.*)$/s.exec(line) ?? [];
    if (!written) throw new ReportFault(`The line ${brief(line)} is no field of the form NAME: value.`);
    const name = written.toUpperCase();
    if (fields.has(name)) throw new ReportFault(`The field ${name} appears more than once.`);
    fields.set(name, value);
  }
  return (name) => fields.get(name);
}

function readVersion2(text: string): EvidenceReport {
  const report = findVersion2(text);
  const [data, evidence = ''] = [report.get('data'), report.get('evidence')];
  if (data === undefined) throw new ReportFault('The field DATA is missing.');
  if (typeof evidence !== 'string') throw new ReportFault('The field EVIDENCE must be a string.');
  return { ...checkFields((name) => report.get(name.toLowerCase())), data: `${writeJson(data)}\n`, evidence };
}

/** Alone in the text its keys may come in any order. Among other text it is known by its first two. */
function findVersion2(text: string): Map<string, Json> {
  const readAt = (start: number) => readJsonAt(text, start, DEEPEST_JSON + 1);
  const whole = ifJson(() => readAt(0));
  if (whole?.value instanceof Map && !text.slice(whole.end).trim()) {
    const version = whole.value.get('version');
    if (version instanceof JsonNumber && version.text === '2') return whole.value;
  }
  const start = text.search(JSON_OPENING);
  if (start < 0) throw missingMarker(MARKERS[0]);
  let found: ReturnType<typeof readAt>;
  try {
    found = readAt(start);
  } catch (error) {
    throw new ReportFault(`The report is not JSON: ${messageOf(error)}.`);
  }
  if (JSON_OPENING.test(text.slice(found.end))) throw new ReportFault(TWO_REPORTS);
  return found.value as Map<string, Json>;
}

function checkFields(fields: Fields): Omit<EvidenceReport, 'data' | 'evidence'> {
  const text = (name: string): string => {
    const value = fields(name) ?? '';
    if (typeof value !== 'string') throw new ReportFault(`The field ${name} must be a string.`);
    if (!value.trim()) throw new ReportFault(`The field ${name} is missing or empty.`);
    return value.trim();
  };
  const status = text('STATUS').toUpperCase();
  if (!STATUSES.includes(status))
    throw new ReportFault(`STATUS is ${brief(text('STATUS'))}, and must be one of ${STATUSES.join(', ')}.`);
  const timestamp = text('TIMESTAMP');
  if (!isTime(timestamp))
    throw new ReportFault(`TIMESTAMP is ${brief(timestamp)}, and must be a time such as 2025-01-02T10:00:00Z.`);
  const receipt = fields('RECEIPT') ? text('RECEIPT') : undefined;
  return { status, timestamp, command: text('COMMAND'), checksum: text('CHECKSUM'), receipt };
}

function isTime(text: string): boolean {
  const day = TIMESTAMP.exec(text)?.[1];
  // Date takes 30 February for a day in March.
  return day !== undefined && !Number.isNaN(Date.parse(text)) && new Date(day).toJSON()?.startsWith(day);
}
