import { homedir } from 'node:os';
import type { NatsSettings } from '../../model/config.js';
import { messageOf, SynapseError } from '../../model/errors.js';
import type { TaskChecks } from '../../model/verification.js';
import type { Home } from '../../system/home.js';
import { allowList, commandLine } from '../../verify/command-line.js';
import { type CheckedAnswer, checkAnswer, notChecked, validateChecks } from '../../verify/task-check.js';
import type { NodeMessage } from '../node-messages.js';
import { digestOf, signVerdict } from './verdicts.js';

const AT_ONCE = 8;
const WILDCARD = /(?<=\s)\*(?=\s|$)/g;

/** Runs the checks that other nodes ask for, within this node's allow list. */
export class RemoteCheckRunner {
  readonly #home: Home;
  readonly #settings: NatsSettings;
  readonly #allowed: ReturnType<typeof allowList>;
  #running = 0;

  constructor(home: Home, settings: NatsSettings) {
    this.#home = home;
    this.#settings = settings;
    try {
      this.#allowed = allowList(settings.allow_checks);
    } catch (error) {
      throw new SynapseError('INVALID_SETTING', messageOf(error).replace('--allow', 'nats.allow_checks:'));
    }
  }

  admit(node: string): void {
    const { checks_from, node: self } = this.#settings;
    if (checks_from && node !== self && !checks_from.includes(node))
      throw new SynapseError('PERMISSION_DENIED', `The node ${self} takes no checks from ${node}.`);
  }

  /** The checks as they may run here. Throws when one of their commands may not. */
  permitted(node: string, checks: TaskChecks): TaskChecks {
    this.admit(node);
    const { check, allow = [], require } = checks;
    for (const pattern of allow) for (const sample of [pattern, pattern.replace(WILDCARD, 'x')]) this.#words(sample);
    if (check !== undefined) this.#words(check);
    // A shell runs these, and must see nothing but the words that were allowed.
    return { ...checks, require: require?.map((command) => commandLine(this.#words(command))) };
  }

  /** Never rejects. */
  async examine(node: string, request: NodeMessage<'check'>): Promise<NodeMessage<'verdict'>> {
    const { verification, feedback, cause } = await this.#run(node, request).catch((error) =>
      notChecked(messageOf(error)),
    );
    const { verdict } = verification;
    const signed = signVerdict(this.#home, { node: this.#settings.node, digest: digestOf(request), verdict, cause });
    return { kind: 'verdict', id: request.id, signed, verification, feedback: feedback ?? '' };
  }

  async #run(node: string, { checks, text }: NodeMessage<'check'>): Promise<CheckedAnswer> {
    validateChecks(checks);
    const permitted = this.permitted(node, checks);
    if (this.#running >= AT_ONCE) return notChecked(`It already runs ${AT_ONCE} checks.`);
    this.#running++;
    const around = { home: this.#home, cwd: this.#settings.checks_cwd ?? homedir() };
    return checkAnswer(permitted, text, around).finally(() => this.#running--);
  }

  #words(command: string): string[] {
    const words = this.#allowed(command);
    if (words) return words;
    throw new SynapseError(
      'PERMISSION_DENIED',
      `\`${command}\` is not in the nats.allow_checks of the node ${this.#settings.node}.`,
    );
  }
}
