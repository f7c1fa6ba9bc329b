// A control sequence, a string such as a link or a title, or a short escape. Node's `stripVTControlCharacters`
// takes quadratic time on one that never ends.
const ESCAPE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]/g;

export function withoutEscapes(text: string): string {
  return text.replace(ESCAPE, '');
}

/** The lines of a text, one at a time, without their line ends and colour codes. */
export function* plainLines(text: string): Generator<string> {
  const lineEnd = /\r\n?|\n|$/g;
  for (let start = 0; start < text.length; start = lineEnd.lastIndex) {
    const line = text.slice(start, lineEnd.exec(text)?.index);
    yield line.includes('\x1b') ? withoutEscapes(line) : line;
  }
}
