// The bundles hold other people's code, and its licences ask that their notices go with it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)([-.](?!m?js$|d\.ts$).*)?$/i;
const NOTICE_IN_README = /^Copyright \(c\).*/ims;

/** The notices of every package that has code in one of these esbuild metafiles, and of the packages in `copied`. */
export function licenceNotices(metafiles, copied) {
  const folders = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((input) => PACKAGE_FOLDER.exec(input.replace(/^\(disabled\):/, ''))?.[0] ?? []);
  const notices = new Set([...new Set([...folders, ...copied])].map(noticeOf));
  return ['Synapse bundles these packages.', ...[...notices].sort()].join(`\n\n${'='.repeat(80)}\n`);
}

function noticeOf(folder) {
  const { name, version, license, author, repository } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const textsOf = (pattern) =>
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && pattern.test(entry.name))
      .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  const own = textsOf(NOTICE_FILE);
  const texts = own.length > 0 ? own : textsOf(/^readme/i).flatMap((text) => NOTICE_IN_README.exec(text)?.[0] ?? []);
  if (!license && texts.length === 0) throw new Error(`${name} names no licence, so it cannot be bundled.`);
  const credits = [author?.name ?? author, repository?.url ?? repository].filter(Boolean).join(', ');
  const body = texts.join('\n\n') || `The package ships no licence text. Its source: ${credits}`;
  return `${name} ${version} (${license ?? 'see below'})\n\n${body}`;
}
