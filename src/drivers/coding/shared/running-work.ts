import type { BackgroundWork } from '../../../model/driver.js';
import { HeldFor } from './held-for.js';

// How long an idle CLI may take to begin the turn for work that has ended.
const WAKE_MS = 3000;

interface Entry extends BackgroundWork {
  /** The turn that began it, until that turn's end has been reported. */
  turn: string | null;
  /** It no longer runs, and the CLI is yet to tell its model. */
  over: boolean;
}

interface Listeners {
  /** No turn will begin for this work. */
  workEnded(ids: string[]): void;
  changed(): void;
}

/** The background work that a CLI's turns have begun. Work is out until the model has heard of its end. */
export class RunningWork {
  readonly #listeners: Listeners;
  readonly #entries = new Map<string, Entry>();
  readonly #unheard: HeldFor;

  constructor(listeners: Listeners) {
    this.#listeners = listeners;
    this.#unheard = new HeldFor(listeners.changed);
  }

  get ids(): string[] {
    return [...this.#entries.keys()];
  }

  get hasSubagent(): boolean {
    return [...this.#entries.values()].some(({ kind }) => kind === 'subagent');
  }

  began(turn: string, { kind, id }: BackgroundWork): void {
    if (!this.#entries.has(id)) this.#entries.set(id, { kind, id, turn, over: false });
  }

  markOver(id: string, over = true): void {
    const entry = this.#entries.get(id);
    if (!entry || entry.over === over) return;
    entry.over = over;
    this.#unheard.reset();
  }

  /** For the report of a turn's end. */
  leftBy(turn: string | null): BackgroundWork[] {
    const left = [...this.#entries.values()].filter((entry) => turn !== null && entry.turn === turn);
    for (const entry of left) entry.turn = null;
    return left.map(({ kind, id }) => ({ kind, id }));
  }

  /** A turn has begun for this work. */
  woke(ids: string[]): void {
    for (const id of ids) this.#entries.delete(id);
  }

  /** This work has ended, and gets no turn. */
  drop(ids: string[]): void {
    const reported = ids.filter((id) => this.#entries.get(id)?.turn === null);
    this.woke(ids);
    if (reported.length > 0) this.#listeners.workEnded(reported);
  }

  /** Work that was stopped by hand may wake nobody. That shows when the CLI stays idle. */
  dropUnheard(idle: boolean): void {
    const over = [...this.#entries.values()].filter((entry) => entry.over).map(({ id }) => id);
    if (!this.#unheard.check(idle && over.length > 0, WAKE_MS)) return;
    this.#unheard.reset();
    this.drop(over);
  }
}
