/** The text, or as much as fits with a mark for the rest. */
export function startOf(text: string, chars: number): string {
  return text.length > chars ? `${text.slice(0, chars).replace(/\p{Surrogate}$/u, '')}…` : text;
}
