import { SendHorizontal } from 'lucide-preact';
import type { VNode } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import type { Receipt } from '../../src/core/message.js';
import { PRIORITIES, type Priority } from '../../src/core/priority.js';
import { useAction } from '../state/action.js';
import { post } from '../state/api.js';
import { useDraft } from '../state/drafts.js';
import { agents } from '../state/team.js';
import { words } from '../words/index.js';
import { nameBeingTyped, readAddressed, suggest } from './addressing.js';
import { Button, isComposing, submitOnEnter } from './controls.js';
import { Failure } from './notices.js';

interface Props {
  /** Names the draft. */
  place: string;
  /** Who gets a message that begins with no @name. */
  recipient?: string;
  threadId?: string;
  onSent?(): void;
}

export function Composer({ place, recipient, threadId, onSent }: Props): VNode {
  const t = words();
  const listId = useId();
  const box = useRef<HTMLTextAreaElement>(null);
  const sending = useAction();
  const [text, write] = useDraft(place);
  const [priority, setPriority] = useState<Priority>('medium');
  const [typed, setTyped] = useState<string>();
  const [active, setActive] = useState(0);
  /** A send whose answer was lost may have been stored. Sent again under its id, it is stored once. */
  const attempt = useRef({ id: '', of: '' });
  const suggestions = typed === undefined ? [] : suggest(typed, agents.value ?? []);
  const open = suggestions.length > 0;

  const noteCaret = (): void => {
    const { value = '', selectionStart = 0 } = box.current ?? {};
    setTyped(nameBeingTyped(value.slice(0, selectionStart)));
    setActive(0);
  };

  const complete = (address: string): void => {
    const element = box.current;
    if (!element || typed === undefined) return;
    element.setRangeText(`@${address} `, element.selectionStart - typed.length - 1, element.selectionStart, 'end');
    write(element.value);
    setTyped(undefined);
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    if (!open || isComposing(event)) {
      submitOnEnter(event);
      return;
    }
    const step = { ArrowDown: 1, ArrowUp: suggestions.length - 1 }[event.key];
    if (step !== undefined) setActive((active + step) % suggestions.length);
    else if (event.key === 'Escape') setTyped(undefined);
    else if (['Enter', 'Tab'].includes(event.key) && !event.shiftKey) complete(suggestions[active]?.address ?? '');
    else return;
    event.preventDefault();
  };

  const send = async (): Promise<void> => {
    const { targets, content } = readAddressed(text);
    const target = targets.length > 0 ? targets : recipient;
    if (!target) throw new Error(t.needsTarget);
    if (!content.trim()) throw new Error(t.needsText);
    const message = { target, content, priority, threadId };
    const of = JSON.stringify(message);
    if (attempt.current.of !== of) attempt.current = { id: crypto.randomUUID(), of };
    const { tasks } = await post<Receipt>('/api/messages', { ...message, id: attempt.current.id });
    if (tasks.length === 0) throw new Error(t.sentToNobody);
    attempt.current.of = '';
    // The person may have typed on meanwhile.
    const now = box.current?.value ?? text;
    write(now.startsWith(text) ? now.slice(text.length) : now);
    setPriority('medium');
    onSent?.();
  };

  return (
    <form
      class="composer"
      onSubmit={(event) => {
        event.preventDefault();
        if (text.trim()) void sending.run(send);
      }}
    >
      <Failure text={sending.failure} />
      <div class="composer-box">
        {open && (
          <div class="suggestions" id={listId} role="listbox" aria-label={t.suggestions}>
            {suggestions.map(({ address, detail }, index) => (
              <div
                key={address}
                id={`${listId}-${index}`}
                role="option"
                tabIndex={-1}
                aria-selected={index === active}
                onMouseDown={(event) => {
                  event.preventDefault();
                  complete(address);
                }}
              >
                <b>@{address}</b>
                <span class="muted">{detail}</span>
              </div>
            ))}
          </div>
        )}
        <textarea
          ref={box}
          rows={1}
          value={text}
          aria-label={t.message}
          aria-autocomplete="list"
          aria-controls={open ? listId : undefined}
          aria-activedescendant={open ? `${listId}-${active}` : undefined}
          placeholder={recipient ? t.composeTo(recipient) : t.composeAny}
          onInput={(event) => {
            write(event.currentTarget.value);
            noteCaret();
          }}
          onKeyDown={onKeyDown}
          onKeyUp={({ key }) => ['ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(key) && noteCaret()}
          onClick={noteCaret}
          onBlur={() => setTyped(undefined)}
        />
        <select
          aria-label={t.priority}
          title={t.priority}
          value={priority}
          onChange={(event) => setPriority(event.currentTarget.value as Priority)}
        >
          {PRIORITIES.map((one) => (
            <option key={one} value={one}>
              {t.priorities[one]}
            </option>
          ))}
        </select>
        <Button label={t.send} icon={SendHorizontal} compact tone="primary" busy={sending.busy} />
      </div>
    </form>
  );
}
