import type { VNode } from 'preact';
import type { Task } from '../../src/model/task.js';
import { Avatar, TONES } from '../parts/marks.js';
import { firstLine } from '../parts/text.js';
import { keyOf, type Party, recipientOf, senderOf, shownName } from '../state/names.js';
import { hrefOf } from '../state/route.js';
import { words } from '../words/index.js';
import type { Entry } from './timeline.js';

interface Arrow {
  from: Party;
  to: Party;
  label: string;
  task: Task;
  isAnswer: boolean;
}

/** A sequence diagram: a lane for each participant, a solid arrow for a message and a dashed one for its end. */
export function Diagram({ entries, onOpen }: { entries: Entry[]; onOpen(): void }): VNode {
  const t = words();
  const arrows = entries.flatMap((entry): Arrow[] => {
    if (entry.kind === 'turn') return [];
    if (entry.kind !== 'outcome') {
      const sent = entry.kind === 'message' ? entry.tasks : [];
      return sent.map((task) => ({
        from: senderOf(task),
        to: recipientOf(task),
        label: task.content,
        task,
        isAnswer: false,
      }));
    }
    const { task } = entry;
    const label = task.error?.code ?? (task.reply || t.states[task.state]);
    return [{ from: recipientOf(task), to: entry.to ?? recipientOf(task), label, task, isAnswer: true }];
  });
  const parties = new Map(arrows.flatMap(({ from, to }) => [from, to]).map((party) => [keyOf(party), party]));
  const lanes = [...parties.keys()];
  return (
    <div class="diagram" style={{ '--lanes': lanes.length }}>
      <div class="lanes" aria-hidden="true">
        {[...parties].map(([key, party]) => (
          <div key={key}>
            <Avatar name={party.name} />
            <b class="clip">{shownName(party)}</b>
          </div>
        ))}
      </div>
      <ol>
        {arrows.map(({ from, to, label, task, isAnswer }) => {
          const [start, end] = [lanes.indexOf(keyOf(from)), lanes.indexOf(keyOf(to))];
          const look = `${end < start ? 'leftwards' : ''} ${isAnswer ? `dashed ${TONES[task.state]}` : ''}`;
          return (
            <li key={`${task.id} ${isAnswer}`}>
              <a
                class={`arrow ${look}`}
                href={hrefOf('threads', task.threadId, task.id)}
                title={firstLine(label)}
                style={{ '--first': Math.min(start, end), '--span': Math.abs(end - start) || 0.45 }}
                onClick={onOpen}
              >
                <span class="unseen">{`${shownName(from)} ${t.to} ${shownName(to)}: `}</span>
                <span class="clip">{firstLine(label)}</span>
              </a>
            </li>
          );
        })}
      </ol>
    </div>
  );
}
