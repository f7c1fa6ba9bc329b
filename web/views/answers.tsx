import type { VNode } from 'preact';
import { Button, submitOnEnter } from '../parts/controls.js';
import { useDraft } from '../state/drafts.js';
import { words } from '../words/index.js';

interface Props {
  taskId: string;
  busy: boolean;
  /** Resolves to whether the hub took it. */
  send(text: string): Promise<boolean>;
}

export function AnswerForm(props: Props): VNode {
  const t = words();
  const [text, write] = useDraft(`answer.${props.taskId}`);
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (text.trim() && (await props.send(text))) write('');
  };
  return (
    <form class="answer" onSubmit={submit}>
      <textarea
        rows={1}
        value={text}
        aria-label={t.yourAnswer}
        placeholder={t.yourAnswer}
        onInput={(event) => write(event.currentTarget.value)}
        onKeyDown={submitOnEnter}
      />
      <Button label={t.reply} tone="primary" busy={props.busy} />
    </form>
  );
}

/** The three answers that a run takes to its escalation. */
export function Decision({ taskId, busy, send }: Props): VNode {
  const t = words();
  const [note, write] = useDraft(`answer.${taskId}`);
  const answer = (text: string) => async (): Promise<void> => {
    if (await send(text)) write('');
  };
  return (
    <>
      <textarea
        rows={1}
        value={note}
        aria-label={t.runNote}
        placeholder={t.runNote}
        onInput={(event) => write(event.currentTarget.value)}
      />
      <Button label={t.runAnswers.retry} tone="primary" busy={busy} onClick={answer(`retry ${note}`.trim())} />
      <Button label={t.runAnswers.continue} busy={busy} onClick={answer('continue')} />
      <Button label={t.runAnswers.stop} busy={busy} onClick={answer('stop')} />
    </>
  );
}
