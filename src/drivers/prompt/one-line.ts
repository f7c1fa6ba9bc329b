// History expansion takes an escaped quote for the end of the string, and would then act on a "!".
const ESCAPES: Record<string, string> = { '\\': '\\\\', "'": '\\047', '\n': '\\n', '\t': '\\t' };

/** Fills a profile's `one_line`, so that the program gets the text as a single, complete line of input. */
export function asOneLine(template: string, text: string): string {
  return template.replace(/\{(json|shell)\}/g, (_, quoting) =>
    quoting === 'json' ? jsonQuoted(text) : shellQuoted(text),
  );
}

// Node's line editor takes these two separators for Enter.
function jsonQuoted(text: string): string {
  return JSON.stringify(text).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
}

function shellQuoted(text: string): string {
  return /['\n\t]/.test(text) ? `$'${text.replace(/[\\'\n\t]/g, (char) => ESCAPES[char] ?? char)}'` : `'${text}'`;
}
