import { nameKey } from '../model/agent.js';
import { SynapseError } from '../model/errors.js';
import type { RunEnd, RunStep, RunToPlay } from '../protocol/workflow.js';
import { type Condition, holds } from './condition.js';
import { CANNOT_RUN, type Journal } from './journal.js';
import { BAD_RESULT } from './result.js';
import { fill, INPUTS, nameOf, type Reference, type Value } from './template.js';
import { type StepAction, stageOf, type Workflow, type WorkflowStage, type WorkflowStep } from './workflow-schema.js';

export interface RunOutcome {
  state: RunEnd;
  error: string | null;
}

/** A stage to run. `only` leaves out those of its steps that need not run again. */
interface Move {
  at: number;
  note?: string;
  only?: WorkflowStep[];
}

const DEFAULT_LIMIT = 3;
// Keeps a long reply from making the next message too large. The whole of it stays on its task.
const MOST_QUOTED = 20_000;
const ANSWER = /^\s*(\p{L}+)[\s.,:;!。、：-]*(.*)$/su;
const ANSWERS = 'Answer "continue" to go on, "retry" and a note for the agent to try again, or "stop".';

/**
 * Decides what comes next. It goes only by the workflow, the inputs and the outcomes, so a resumed run that is played
 * from its start takes the same way to where it stopped.
 */
export class Coordinator {
  readonly #run: RunToPlay;
  readonly #workflow: Workflow;
  readonly #journal: Journal;
  readonly #latest = new Map<string, RunStep>();
  readonly #loops = new Map<StepAction, number>();

  constructor(run: RunToPlay, journal: Journal) {
    this.#run = run;
    this.#workflow = run.workflow as Workflow;
    this.#journal = journal;
  }

  async play(): Promise<RunOutcome> {
    let revivals = this.#run.revivals;
    for (let move: Move = { at: 0 }; ; ) {
      const stage = this.#workflow.stages[move.at];
      if (!stage) return { state: 'completed', error: null };
      await Promise.all((move.only ?? stage.steps).map((step) => this.#perform(step, move.note)));
      const next = await this.#judge(stage, move.at);
      if ('at' in next) move = next;
      else if (next.state === 'failed' && revivals-- > 0) move = { ...move, only: this.#toRepeat(stage) };
      else return next;
    }
  }

  /** An agent whose answer lacks its fields is told so, once. */
  async #perform(step: WorkflowStep, note?: string): Promise<void> {
    const assign = (text?: string): Promise<RunStep> => this.#journal.assign(step, (one) => this.#needed(one), text);
    let ended = await assign(note);
    if (ended.error?.code === BAD_RESULT && step.command === undefined) {
      const again = `${ended.error.message} Do not repeat work that is done; only answer again. The answer was:`;
      ended = await assign(`${again}\n${quoted(ended.reply)}`);
    }
    this.#latest.set(step.id, ended);
  }

  async #judge(stage: WorkflowStage, at: number): Promise<Move | RunOutcome> {
    const failed = this.#outcomes(stage).filter(({ state }) => state !== 'completed');
    if (failed.length > 0) {
      const why = failed.map(({ step, error }) => `${step} ended with ${error?.code}: ${error?.message}`).join('\n');
      // A task that the person has canceled is not sent again behind their back.
      const handled = failed.every(({ state }) => state === 'failed') ? stage.on_failure : undefined;
      // No agent can mend a command that cannot run, so the person is asked before any work is done again.
      if (handled?.back_to && failed.some(({ error }) => error?.code === CANNOT_RUN))
        return this.#act({ ...handled, escalate: handled.escalate ?? 'A command cannot run.' }, stage, at, why);
      return this.#act(handled ?? { do: 'fail' }, stage, at, why);
    }
    const unknown = stage.gates.flatMap((gate) => gate.if ?? []).find((one) => this.#compared(one) === undefined);
    if (unknown) return { state: 'failed', error: `A gate needs ${unknown.field} of ${unknown.source}, which failed.` };
    const gate = stage.gates.find((one) => (one.if ?? []).every((each) => holds(each, this.#compared(each) as Value)));
    const why = this.#outcomes(stage).map((one) => `${one.step} did not pass its gate (${describeFields(one)})`);
    return this.#act(gate ?? { do: 'continue' }, stage, at, why.join('\n'));
  }

  async #act(action: StepAction, stage: WorkflowStage, at: number, why: string): Promise<Move | RunOutcome> {
    if (action.do === 'continue') return { at: at + 1 };
    if (action.do === 'finish') return { state: 'completed', error: null };
    if (action.do === 'fail') return { state: 'failed', error: why.slice(0, MOST_QUOTED) };

    const { back_to, escalate, limit = DEFAULT_LIMIT } = action;
    const replies = this.#outcomes(stage).map(({ step, reply }) => `The answer of ${step}:\n${quoted(reply)}`);
    const evidence = [why.slice(0, MOST_QUOTED), ...replies].join('\n\n');
    const back: Move = {
      ...(back_to === undefined ? { at, only: this.#toRepeat(stage) } : { at: stageOf(this.#workflow, back_to) }),
      note: `This comes to you again, because ${evidence}`,
    };
    const loops = (this.#loops.get(action) ?? 0) + 1;
    this.#loops.set(action, loops);
    if (escalate === undefined && loops <= limit) return back;
    const question =
      escalate === undefined
        ? `The limit of ${limit} for going back to ${back_to} is reached.`
        : fill(escalate, (one) => this.#value(one) ?? '').slice(0, MOST_QUOTED);
    return this.#ask(stage, `${question.trim()}\n\n${evidence}`, { at: at + 1 }, back);
  }

  /** An answer that is none of the three is never guessed at: the question comes again. */
  async #ask({ steps }: WorkflowStage, question: string, onward: Move, back: Move): Promise<Move | RunOutcome> {
    const { name, id } = this.#run;
    for (let slip = ''; ; ) {
      const text = `${slip}${name} (run ${id}): ${question}\n\n${ANSWERS}`;
      const { state, reply, error } = await this.#journal.escalate(steps[0] as WorkflowStep, text);
      if (state === 'failed') return { state, error: `The person could not be asked: ${error?.message}` };
      const [, word = '', note = ''] = ANSWER.exec(reply) ?? [];
      const choice = nameKey(word);
      if (state === 'canceled' || choice === 'stop') return { state: 'canceled', error: 'The person stopped it.' };
      if (choice === 'continue') return onward;
      if (choice === 'retry') return note ? { ...back, note: `${back.note}\n\nThe user says: ${note}` } : back;
      slip = 'The answer must start with "continue", "retry" or "stop". ';
    }
  }

  #outcomes({ steps }: WorkflowStage): RunStep[] {
    return steps.flatMap(({ id }) => this.#latest.get(id) ?? []);
  }

  /** Those that failed, or, where a gate was the trouble, all. */
  #toRepeat({ steps }: WorkflowStage): WorkflowStep[] {
    const failed = steps.filter(({ id }) => this.#latest.get(id)?.state !== 'completed');
    return failed.length > 0 ? failed : steps;
  }

  #compared({ source = '', field }: Condition): Value | undefined {
    return this.#value({ source, field });
  }

  #needed(reference: Reference): Value {
    const value = this.#value(reference);
    if (value !== undefined) return value;
    throw new SynapseError('INVALID_INPUT', `${nameOf(reference)} has no value, since ${reference.source} failed.`);
  }

  #value({ source, field }: Reference): Value | undefined {
    const step = this.#latest.get(source);
    const values =
      source === INPUTS ? this.#run.inputs : { ...step?.result, reply: step?.reply, error: step?.error?.message ?? '' };
    return new Map<string, Value | undefined>(Object.entries(values)).get(field);
  }
}

export function describeFields({ result }: RunStep): string {
  return Object.entries(result)
    .map(([name, value]) => `${name}: ${value}`)
    .join(', ');
}

/** Quoted, another agent's words cannot pass for the workflow's. */
function quoted(reply: string): string {
  return reply.slice(-MOST_QUOTED).replace(/^/gm, '> ');
}
