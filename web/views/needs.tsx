import {
  Check,
  CircleCheck,
  CirclePause,
  type LucideIcon,
  MailX,
  MessageCircleQuestionMark,
  MessageSquare,
  MessagesSquare,
  ShieldQuestionMark,
  SquareTerminal,
  Workflow,
} from 'lucide-preact';
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { Agent } from '../../src/core/agent.js';
import type { Need, ThreadSummary } from '../../src/core/dashboard-wire.js';
import type { Task } from '../../src/core/task.js';
import { Button } from '../parts/controls.js';
import { Preformatted } from '../parts/markdown.js';
import { Empty, Failure } from '../parts/notices.js';
import { firstLine, Text } from '../parts/text.js';
import { Time } from '../parts/time.js';
import { useAction } from '../state/action.js';
import { headlineOf, isFromRun } from '../state/alerts.js';
import { at, post, remove } from '../state/api.js';
import { useReading } from '../state/reading.js';
import { hrefOf } from '../state/route.js';
import { needs } from '../state/team.js';
import { words } from '../words/index.js';
import { AnswerForm, Decision } from './answers.js';

const SCREEN_LINES = 14;
const SCREEN_MS = 1000;

const ICONS: Record<Need['kind'], LucideIcon> = {
  prompt: ShieldQuestionMark,
  question: MessageCircleQuestionMark,
  message: MessageSquare,
  halted: CirclePause,
  dead: MailX,
};

export function NeedsYou(): VNode {
  const t = words();
  const heading = useRef<HTMLHeadingElement>(null);
  const { needs: listed = [], total = 0 } = needs.value ?? {};
  return (
    <section class="panel needs" aria-labelledby="needs-title">
      <header>
        <h2 id="needs-title" ref={heading} tabIndex={-1} aria-live="polite">
          {t.needsYou} {total > 0 && <span class="count calling">{total}</span>}
        </h2>
      </header>
      {needs.value && total === 0 && <Empty icon={CircleCheck} title={t.allClear} text={t.allClearHow} />}
      {total > 0 && (
        <div class="need-cards">
          {listed.map((need) => (
            <NeedCard key={need.id} need={need} onDone={() => heading.current?.focus()} />
          ))}
          {total > listed.length && <p class="muted">{t.moreNeeds(total - listed.length)}</p>}
        </div>
      )}
    </section>
  );
}

/** `onDone` takes the focus from a card that is about to go. */
function NeedCard({ need, onDone }: { need: Need; onDone?(): void }): VNode {
  const t = words();
  const action = useAction();
  const { task } = need;
  const Icon = ICONS[need.kind];
  const act = (work: () => Promise<unknown>) => async (): Promise<boolean> => {
    const done = await action.run(work);
    if (done) onDone?.();
    return done;
  };
  const button = (label: string, work: () => Promise<unknown>, tone?: 'primary', icon?: LucideIcon): VNode => (
    <Button label={label} tone={tone} icon={icon} busy={action.busy} onClick={act(work)} />
  );
  const dismiss = ({ id }: Task): VNode => button(t.dismiss, () => post(at`/api/tasks/${id}/cancel`));

  const parts = (): [body: VNode, actions: VNode] => {
    switch (need.kind) {
      case 'prompt': {
        const question = need.task?.question;
        const answer = (verb: string) => () => post(at`/api/agents/${need.agent.id}/${verb}`, { question });
        return [
          question ? <Request question={question} /> : <ScreenEnd agent={need.agent} />,
          <>
            {button(t.approve, answer('approve'), 'primary', Check)}
            {button(t.deny, answer('deny'))}
          </>,
        ];
      }
      case 'halted':
        return [
          <Halt threadId={need.task.threadId} reason={need.reason} />,
          <>
            {button(t.resume, () => post(at`/api/threads/${need.task.threadId}/resume`), 'primary')}
            {dismiss(need.task)}
          </>,
        ];
      case 'dead':
        return [
          <>
            <p class="quote">{firstLine(need.task.content)}</p>
            <p class="muted">{need.task.error?.message}</p>
          </>,
          <>
            {button(t.retry, () => post(at`/api/dead-letters/${need.task.id}/retry`), 'primary')}
            {button(t.discard, () => remove(at`/api/dead-letters/${need.task.id}`))}
          </>,
        ];
      default: {
        const { id, question, content } = need.task;
        const send = (text: string): Promise<boolean> => act(() => post(at`/api/tasks/${id}/reply`, { text }))();
        if (isFromRun(need)) return [<Text text={content} />, <Decision taskId={id} busy={action.busy} send={send} />];
        return [
          <Text text={need.kind === 'question' ? (question ?? '') : content} />,
          <>
            <AnswerForm taskId={id} busy={action.busy} send={send} />
            {dismiss(need.task)}
          </>,
        ];
      }
    }
  };

  const [body, actions] = parts();
  const headline = headlineOf(need);
  return (
    <article class={`need ${need.kind}`} aria-label={headline}>
      <header>
        <Icon size={16} />
        <b>{headline}</b>
        {need.kind === 'prompt' && (
          <IconLink href={hrefOf('agents', need.agent.id)} label={t.openTerminal} icon={SquareTerminal} />
        )}
        {task && isFromRun(need) && <IconLink href={hrefOf('runs', task.threadId)} label={t.openRun} icon={Workflow} />}
        {task && (
          <IconLink href={hrefOf('threads', task.threadId, task.id)} label={t.openThread} icon={MessagesSquare} />
        )}
      </header>
      <div class="need-body">{body}</div>
      <Failure text={action.failure} />
      <div class="actions">
        {actions}
        {task && <Time at={task.finishedAt ?? task.deliveredAt ?? task.queuedAt} />}
      </div>
    </article>
  );
}

function IconLink({ href, label, icon: Icon }: { href: string; label: string; icon: LucideIcon }): VNode {
  return (
    <a class="button quiet compact" href={href} aria-label={label} title={label}>
      <Icon size={15} />
    </a>
  );
}

/** The whole of what is asked for. Characters that would hide or reorder a part of it are spelled out. */
function Request({ question }: { question: string }): VNode {
  const visible = question.replace(/[^\P{C}\n\t]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
  return <Preformatted text={visible} wraps />;
}

/** A dialog in a turn that no task started is known only by the screen. */
function ScreenEnd({ agent }: { agent: Agent }): VNode {
  const { value } = useReading<{ screen: string }>(at`/api/agents/${agent.id}/screen`, { everyMs: SCREEN_MS });
  const lines = value?.screen.split('\n').filter((line) => /[^\s\u2500-\u257f]/.test(line));
  return <Preformatted text={lines?.slice(-SCREEN_LINES).join('\n') ?? words().loading} wraps />;
}

function Halt({ threadId, reason }: { threadId: string; reason: string }): VNode {
  const { value } = useReading<ThreadSummary>(at`/api/threads/${threadId}`);
  return (
    <>
      <p class="quote">{firstLine(value?.title ?? '…')}</p>
      <p class="muted">{reason}</p>
    </>
  );
}

/** What needs the person about the agent or thread that they are looking at. */
export function NeedsHere({ where }: { where(need: Need): boolean }): VNode | null {
  const here = needs.value?.needs.filter(where) ?? [];
  if (here.length === 0) return null;
  return (
    <div class="need-cards here">
      {here.map((need) => (
        <NeedCard key={need.id} need={need} />
      ))}
    </div>
  );
}
