/** How long to wait before the next try: `firstMs`, doubled for each earlier wait, and at most `longestMs`. */
export function backoff(earlierWaits: number, firstMs: number, longestMs = Infinity): number {
  return Math.min(firstMs * 2 ** earlierWaits, longestMs);
}
