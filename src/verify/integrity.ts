// Layer 2: does the report agree with itself?
import { messageOf } from '../model/errors.js';
import { sha256 } from '../system/home.js';
import { describeDifference, firstContradiction } from './compare.js';
import { brief, ifJson, type Json, readJson, readJsonAt } from './exact-json.js';
import { type EvidenceReport, ReportFault } from './report.js';

export function readData({ data }: EvidenceReport): Json {
  try {
    return readJson(data);
  } catch (error) {
    throw new ReportFault(`DATA is not JSON that can be checked: ${messageOf(error)}.`);
  }
}

export function checkChecksum({ checksum, data, indentedData = data }: EvidenceReport): void {
  const stated = checksum.toLowerCase().replace(/^sha256:\s*/, '');
  const covers = (text: string): boolean => stated === sha256(text) || stated === sha256(text.slice(0, -1));
  if (covers(data) || covers(indentedData)) return;
  throw new ReportFault(`CHECKSUM is ${brief(checksum)}, but the checksum of DATA is "sha256:${sha256(data)}".`);
}

/** The part of DATA that is compared. */
export function claimOf(data: Json, key: string | undefined): Json | undefined {
  if (key === undefined) return data;
  return data instanceof Map ? data.get(key) : undefined;
}

export function checkEvidence(report: EvidenceReport, data: Json, key: string | undefined): void {
  const evidence = jsonEvidence(report.evidence);
  const claim = claimOf(data, key);
  // An object and an array have no place in common.
  const alike = claim instanceof Map ? evidence instanceof Map : Array.isArray(claim) && Array.isArray(evidence);
  const found = alike && firstContradiction(claim as Json, evidence as Json);
  if (found) throw new ReportFault(describeDifference(found, key, 'the evidence'));
}

/** What follows RAW_RESPONSE, or without that label the whole section. Other lines may come after it. */
function jsonEvidence(evidence: string): Json | undefined {
  const label = /\bRAW_RESPONSE:/i.exec(evidence);
  const found = ifJson(() => readJsonAt(evidence, label ? label.index + label[0].length : 0));
  return found && /^[ \t]*(?:\n|$)/.test(evidence.slice(found.end)) ? found.value : undefined;
}
