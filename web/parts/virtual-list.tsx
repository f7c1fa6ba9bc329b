import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from '@tanstack/virtual-core';
import type { ComponentChild, VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useReducer, useRef } from 'preact/hooks';
import { explain } from '../state/action.js';
import type { PagedList } from '../state/paged-list.js';
import { words } from '../words/index.js';
import { Failure } from './notices.js';

const OVERSCAN = 6;
// The next page is asked for this many rows before the end.
const READ_AHEAD = 25;
const REM = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);

interface Props<Item extends { id: string }> {
  list: PagedList<Item>;
  label: string;
  /** Every row is this high. */
  rowRem: number;
  row(item: Item): ComponentChild;
  empty: ComponentChild;
  loading?: string;
}

/** Draws only the rows in view, and reads on as the person scrolls. Give it a new key with each new list. */
export function VirtualList<Item extends { id: string }>(props: Props<Item>): VNode {
  const { list, label, rowRem, row, empty, loading = words().loading } = props;
  const items = list.items.value ?? [];
  const more = list.items.value === undefined || list.next.value !== null;
  const rowHeight = rowRem * REM;
  const scroller = useRef<HTMLDivElement>(null);
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);

  const options = {
    count: items.length,
    overscan: OVERSCAN,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: () => redraw(),
  };
  const virtualizer = useMemo(() => new Virtualizer<HTMLDivElement, Element>(options), []);
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), []);
  useLayoutEffect(() => virtualizer._willUpdate());

  // New rows above must not move what the person is reading.
  const before = useRef(items);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (element && element.scrollTop > 0) {
      const index = Math.floor(element.scrollTop / rowHeight);
      const moved = items.findIndex(({ id }) => id === before.current[index]?.id) - index;
      if (moved > 0) element.scrollTop += moved * rowHeight;
    }
    before.current = items;
  }, [items]);

  const visible = virtualizer.getVirtualItems();
  const nearEnd = (visible.at(-1)?.index ?? 0) + READ_AHEAD >= items.length;
  useEffect(() => {
    if (nearEnd) void list.extend();
  });

  return (
    <div class="scroller virtual" ref={scroller}>
      <ul aria-label={label} style={{ height: `${virtualizer.getTotalSize()}px` }}>
        {visible.map(({ index, start }) => {
          const item = items[index] as Item;
          return (
            <li
              key={item.id}
              aria-posinset={index + 1}
              aria-setsize={more ? -1 : items.length}
              style={{ top: `${start}px`, height: `${rowHeight}px` }}
            >
              {row(item)}
            </li>
          );
        })}
      </ul>
      {list.error.value ? (
        <Failure text={explain(list.error.value)} />
      ) : more ? (
        <p class="loading">{loading}</p>
      ) : (
        items.length === 0 && empty
      )}
    </div>
  );
}
