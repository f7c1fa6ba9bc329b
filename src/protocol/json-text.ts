import { SynapseError } from '../model/errors.js';

// More than JSON.stringify can write, and parsed in a millisecond or so. `checkDepth` applies the exact limit later.
const HOPELESS_DEPTH = 10_000;
const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = Buffer.from('"\\[]{}');

/** `JSON.parse` for a stranger's text: megabytes of opening brackets would hold the hub up for seconds. */
export function parseUntrusted(text: string): unknown {
  if (text.length > HOPELESS_DEPTH && isHopeless(text)) {
    throw new SynapseError('TOO_DEEP', `The JSON is nested more than ${HOPELESS_DEPTH} deep.`);
  }
  return JSON.parse(text);
}

function isHopeless(text: string): boolean {
  let depth = 0;
  let quoted = false;
  for (let at = 0; at < text.length && depth <= HOPELESS_DEPTH; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) quoted = !quoted;
    else if (char === BACKSLASH) at++;
    else if (quoted) continue;
    else if (char === OPEN_LIST || char === OPEN_MAP) depth++;
    else if (char === CLOSE_LIST || char === CLOSE_MAP) depth--;
  }
  return depth > HOPELESS_DEPTH;
}
