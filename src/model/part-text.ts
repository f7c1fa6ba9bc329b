import type { Artifact, Part } from './artifact.js';

/** A part for a reader of text. A URL is named, never fetched. */
export function partText(part: Part): string {
  if ('text' in part) return part.text;
  if ('data' in part) return JSON.stringify(part.data);
  return 'url' in part ? part.url : `(file: ${part.filename ?? part.mediaType ?? 'unnamed'})`;
}

/** Pieces of text in one artifact are chunks, which may end inside a word. Anything else gets a line of its own. */
export function artifactsText(artifacts: Pick<Artifact, 'parts'>[]): string {
  const joined = (parts: Part[]): string => parts.map(partText).join(parts.every((part) => 'text' in part) ? '' : '\n');
  return artifacts.map(({ parts }) => joined(parts)).join('\n');
}
