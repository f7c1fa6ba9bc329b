// Normalising sorts each run of combining marks, in quadratic time. No script needs a run this long.
const ENDLESS_MARKS = /[\p{M}\uff9e\uff9f]{30}(?=[\p{M}\uff9e\uff9f])/gu;
const ENDS_A_RUN = '\u034f';

/** The text with its full-width and other compatibility forms made plain (NFKC), in linear time. */
export function plainForms(text: string): string {
  return text.replace(ENDLESS_MARKS, `$&${ENDS_A_RUN}`).normalize('NFKC');
}
