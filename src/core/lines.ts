const STYLE_CODE = /\x1b\[[0-?]*[ -/]*[@-~]/g;

/** The lines of a text, one at a time, without their line ends and colour codes. */
export function* plainLines(text: string): Generator<string> {
  const lineEnd = /\r\n?|\n|$/g;
  for (let start = 0; start < text.length; start = lineEnd.lastIndex) {
    const line = text.slice(start, lineEnd.exec(text)?.index);
    yield line.includes('\x1b') ? line.replace(STYLE_CODE, '') : line;
  }
}
