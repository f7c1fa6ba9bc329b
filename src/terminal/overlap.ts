/**
 * Of two views of one scrolling text, the rows that the earlier shows above the start of the later. Undefined when
 * they do not overlap. The last rows of a view may be a status line, so the longest run of equal rows decides.
 */
export function rowsAbove(earlier: string[], later: string[]): string[] | undefined {
  const runs = earlier.map((_, shift) => {
    const differs = later.findIndex((row, y) => row !== earlier[shift + y]);
    return later.slice(0, differs < 0 ? undefined : differs).filter(Boolean).length;
  });
  const longest = Math.max(0, ...runs);
  return longest > 0 ? earlier.slice(0, runs.indexOf(longest)) : undefined;
}
