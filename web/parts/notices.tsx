import { CircleAlert, type LucideIcon } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import { CopyButton } from './controls.js';

export function Empty(props: { icon: LucideIcon; title?: string; text?: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <props.icon size={28} strokeWidth={1.5} />
      {props.title && <strong>{props.title}</strong>}
      {props.text && <p>{props.text}</p>}
      {props.children}
    </div>
  );
}

export function Failure({ text }: { text: string | undefined }): VNode | null {
  if (!text) return null;
  return (
    <p class="failure" role="alert">
      <CircleAlert size={15} />
      {text}
    </p>
  );
}

/** A command for the person to run. */
export function Command({ text }: { text: string }): VNode {
  return (
    <span class="command">
      <code>{text}</code>
      <CopyButton text={text} />
    </span>
  );
}
