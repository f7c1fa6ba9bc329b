// Reports written from the format's description, with none of the product's code.
import { createHash } from 'node:crypto';

export const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

export interface Parts {
  status?: string;
  timestamp?: string;
  command?: string;
  checksum?: string;
  evidence?: string;
  /** Further lines among the fields. */
  more?: string[];
}

/** `data` is the text between the DATA markers. */
export function report(data: string, parts: Parts = {}): string {
  const { status = 'SUCCESS', timestamp = '2025-01-02T10:00:00Z', command = 'gh issue view 317' } = parts;
  const { checksum = `sha256:${sha256(`${data}\n`)}`, evidence = 'RAW_RESPONSE: left out', more = [] } = parts;
  return [
    ...['===PROTOCOL_START===', `STATUS: ${status}`, `TIMESTAMP: ${timestamp}`, `COMMAND: ${command}`],
    ...[`CHECKSUM: ${checksum}`, ...more, '', '===DATA_START===', data, '===DATA_END===', ''],
    ...['===EVIDENCE_START===', evidence, '===EVIDENCE_END===', '', '===PROTOCOL_END==='],
  ].join('\n');
}

/** Replaces a text everywhere in a report, and puts the checksum right. */
export function doctored(text: string, from: string, to: string): string {
  const edited = text.replaceAll(from, to);
  const data = /===DATA_START===\n(.*)===DATA_END===/s.exec(edited)[1];
  return edited.replace(/sha256:\w+/, `sha256:${sha256(data)}`);
}

export const fenced = (text: string) => `\`\`\`\n${text.trimEnd()}\n\`\`\``;

export const cause = ({ layers }) =>
  layers.filter(({ ok }) => !ok).map(({ name, message }) => `${name}: ${message}`)[0];

export const DATA = '{"test": "data", "number": 123}';
export const GOOD = report(DATA, {
  checksum: 'sha256:15a497e01a71796c8759d7f6c16ac202b49f8ed35f01a2685a397d93e5a10caa',
  evidence: `RAW_RESPONSE: ${DATA}`,
});
export const printing = (output: string) => `printf %s '${output}'`;
export const check = printing(DATA);
