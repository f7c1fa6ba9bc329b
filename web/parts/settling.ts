import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

// Longer than it takes to notice a change and hold back a click.
const MOMENT_MS = 700;

/** True for a moment after the element appears, moves or changes size. A click then was aimed at something else. */
export function useSettling(ref: RefObject<HTMLElement | null>): boolean {
  const [settling, setSettling] = useState(true);
  useLayoutEffect(() => {
    const element = ref.current as HTMLElement;
    const placeNow = (): string => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return [x, y, width, height].map(Math.round).join();
    };
    let place = placeNow();
    let timer = setTimeout(setSettling, MOMENT_MS, false);
    const unsettle = (): void => {
      setSettling(true);
      clearTimeout(timer);
      timer = setTimeout(setSettling, MOMENT_MS, false);
    };
    const look = (): void => {
      const before = place;
      place = placeNow();
      if (place !== before) unsettle();
    };

    // No event tells of a move, so every change of the page is a reason to look.
    const [changes, sizes, listening] = [new MutationObserver(look), new ResizeObserver(look), new AbortController()];
    changes.observe(document.body, { subtree: true, childList: true, characterData: true });
    sizes.observe(element);
    const { signal } = listening;
    // Scrolling is the person's own doing.
    addEventListener('scroll', () => (place = placeNow()), { capture: true, signal });
    document.addEventListener('visibilitychange', unsettle, { signal });
    return () => {
      clearTimeout(timer);
      changes.disconnect();
      sizes.disconnect();
      listening.abort();
    };
  }, []);
  return settling;
}
