import { Check, Copy, type LucideIcon, X } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { words } from '../words/index.js';

const COPIED_MS = 1500;

interface ButtonProps {
  label: string;
  icon?: LucideIcon;
  /** Shows the icon alone. */
  compact?: boolean;
  tone?: 'primary' | 'danger' | 'quiet';
  /** Unlike a disabled button, a busy one keeps the focus. */
  busy?: boolean;
  /** Without this it submits its form. */
  onClick?(): unknown;
}

export function Button({ label, icon: Icon, compact, tone, busy, onClick }: ButtonProps): VNode {
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class={`button ${tone ?? ''} ${compact ? 'compact' : ''}`}
      aria-label={compact ? label : undefined}
      title={compact ? label : undefined}
      aria-disabled={busy}
      // The second half of a double click would land on whatever took this button's place, such as the next prompt.
      onClick={(event) => (busy || event.detail > 1 ? event.preventDefault() : onClick?.())}
    >
      {Icon && <Icon size={15} />}
      {!compact && label}
    </button>
  );
}

interface ChoiceProps<Value extends string> {
  label: string;
  options: Record<Value, string>;
  value: NoInfer<Value>;
  onChange(value: NoInfer<Value>): unknown;
}

/** One of a few, side by side. */
export function Choice<Value extends string>({ label, options, value, onChange }: ChoiceProps<Value>): VNode {
  const name = useId();
  return (
    <div class="choice" role="radiogroup" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <label key={option} class="option">
          <input type="radio" name={name} value={option} checked={option === value} onChange={() => onChange(option)} />
          {options[option]}
        </label>
      ))}
    </div>
  );
}

export function Dialog(props: { title: string; onClose(): void; children: ComponentChildren }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const [element, opener] = [dialog.current, document.activeElement as HTMLElement | null];
    element?.showModal();
    return () => {
      element?.close();
      opener?.focus();
    };
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={props.onClose}>
      <h2 id={titleId}>{props.title}</h2>
      {props.children}
      <div class="dialog-close">
        <Button label={words().close} icon={X} compact tone="quiet" onClick={props.onClose} />
      </div>
    </dialog>
  );
}

export function CopyButton({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(setCopied, COPIED_MS, false);
  };
  const t = words();
  return <Button label={copied ? t.copied : t.copy} icon={copied ? Check : Copy} compact tone="quiet" onClick={copy} />;
}

/** An Enter that confirms an IME's conversion belongs to the IME. Safari marks it only by the key code. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

export function isCharacter({ key }: KeyboardEvent): boolean {
  return /^.$/u.test(key);
}

/** Enter sends, and Shift+Enter starts a line. */
export function submitOnEnter(event: KeyboardEvent): void {
  if (event.key !== 'Enter' || event.shiftKey || isComposing(event)) return;
  event.preventDefault();
  (event.currentTarget as HTMLTextAreaElement).form?.requestSubmit();
}
