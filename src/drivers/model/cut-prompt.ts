// Ollama cuts a prompt that passes its context, and answers as if it had read it all. Only its token count tells.

const KANA = '\\p{sc=Hiragana}';
const DENSE = '\\p{sc=Han}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}';
/** What takes at least a token: a word, a few characters of a script without spaces, digits, or punctuation. */
const PIECES = new RegExp(
  [
    `[${KANA}]{1,10}`,
    `[${DENSE}]{1,3}`,
    `(?:(?![${KANA}${DENSE}])['’]?[\\p{L}\\p{M}]){1,16}`,
    '\\p{N}{1,3}',
    // One mark before a word may be part of its token.
    '[^\\s\\p{L}\\p{M}\\p{N}]{1,200}(?![\\p{L}\\p{M}])',
  ].join('|'),
  'gu',
);
const MARGIN = 0.85;
// No context is this small. Such a count is a placeholder, or leaves out what was cached.
const LEAST_CONTEXT = 500;
const OLLAMA = 'fp_ollama';
const LEAST_OLLAMA_CONTEXT = 2048;

/** Fewer tokens than a model takes for this text. */
export function fewestTokens(text: string): number {
  return Math.floor((text.match(PIECES)?.length ?? 0) * MARGIN);
}

/** `read` is the count of prompt tokens that the server reports, and `server` its `system_fingerprint`. */
export function wasCut(prompt: string, read: number, server: string | null | undefined): boolean {
  if (read < LEAST_CONTEXT) return false;
  return read < fewestTokens(prompt) || (server === OLLAMA && isOllamasLimit(read));
}

/** A cut too slight for the estimate leaves the whole context, or in newer versions half of it and two tokens. */
function isOllamasLimit(read: number): boolean {
  return [read, read - 2].some((size) => size >= LEAST_OLLAMA_CONTEXT && Number.isInteger(Math.log2(size)));
}
