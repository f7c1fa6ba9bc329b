// What Gemini CLI leaves out of a reply in its transcript: HTML comments, and the joiners inside an emoji among others.
const LEFT_OUT = /<!--[\s\S]*?-->|[\u200b-\u200f\ufeff]/g;

/**
 * The reply as the model wrote it. The transcript knows where it starts and ends, and AfterAgent has all of its
 * characters, between earlier messages and repeats of its own parts.
 */
export function exactReply(recorded: string, response: string): string {
  const stripped = response.replace(LEFT_OUT, '');
  const found = stripped.lastIndexOf(recorded);
  if (found < 0 || stripped === response) return recorded;

  // A comment on a line of its own at either end was trimmed away with its line break.
  let start = stripped.slice(0, found).trimEnd().length;
  let end = found + recorded.length;
  while (stripped[end] === '\n') end++;
  for (const { index, 0: leftOut } of response.matchAll(LEFT_OUT)) {
    if (index > end) break;
    if (index < start) start += leftOut.length;
    end += leftOut.length;
  }
  return response.slice(start, end).trim();
}
