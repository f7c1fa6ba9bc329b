import { ChevronLeft } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import { hrefOf, route } from '../state/route.js';
import { words } from '../words/index.js';

/** A list beside the item that is open. A narrow screen shows one of the two. */
export function Split({ list, children }: { list: VNode; children: ComponentChildren }): VNode {
  return (
    <div class={route.value.id === undefined ? 'split' : 'split open'}>
      {list}
      <div class="panel detail">{children}</div>
    </div>
  );
}

export function DetailHeader(props: { title: string; facts: ComponentChildren; children?: ComponentChildren }): VNode {
  return (
    <header class="detail-header">
      <a class="button quiet compact back" href={hrefOf(route.value.view)} aria-label={words().back}>
        <ChevronLeft size={18} />
      </a>
      <div class="lines">
        <h2 class="clip">{props.title}</h2>
        <p class="facts">{props.facts}</p>
      </div>
      <div class="actions">{props.children}</div>
    </header>
  );
}
