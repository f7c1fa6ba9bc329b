import type { VNode } from 'preact';
import { Button, submitOnEnter } from '../parts/controls.js';
import { draft } from '../state/drafts.js';
import { words } from '../words/index.js';

interface Props {
  /** Of what is asked. */
  id: string;
  busy: boolean;
  /** Resolves to whether the hub took it. */
  send(text: string): Promise<boolean>;
}

/** With `lines`, Enter starts a line, and only the button sends. A phone has no Shift+Enter. */
export function AnswerForm(props: Props & { label?: string; lines?: boolean }): VNode {
  const t = words();
  const { label = t.yourAnswer } = props;
  const text = draft(`answer.${props.id}`);
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (text.value.trim() && (await props.send(text.value))) text.value = '';
  };
  return (
    <form class="answer" onSubmit={submit}>
      <textarea
        rows={1}
        value={text.value}
        aria-label={label}
        placeholder={label}
        onInput={(event) => (text.value = event.currentTarget.value)}
        onKeyDown={props.lines ? undefined : submitOnEnter}
      />
      <Button label={t.reply} tone="primary" busy={props.busy} />
    </form>
  );
}

/** The three answers that a run takes to its escalation. */
export function Decision({ id, busy, send }: Props): VNode {
  const t = words();
  const note = draft(`answer.${id}`);
  const answer = (text: string) => async (): Promise<void> => {
    if (await send(text)) note.value = '';
  };
  return (
    <>
      <textarea
        rows={1}
        value={note.value}
        aria-label={t.runNote}
        placeholder={t.runNote}
        onInput={(event) => (note.value = event.currentTarget.value)}
      />
      <Button label={t.runAnswers.retry} tone="primary" busy={busy} onClick={answer(`retry ${note.value}`.trim())} />
      <Button label={t.runAnswers.continue} busy={busy} onClick={answer('continue')} />
      <Button label={t.runAnswers.stop} busy={busy} onClick={answer('stop')} />
    </>
  );
}
