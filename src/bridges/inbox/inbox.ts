import { existsSync, type FSWatcher, mkdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { hasCode, messageOf, SynapseError } from '../../model/errors.js';
import { takeLock } from '../../store/lock.js';
import type { BridgeClient } from '../bridge-client.js';
import { inTurn } from '../in-turn.js';
import { senderOf } from '../request.js';
import { refusal, responseTo } from '../response.js';
import { invalid } from '../services/failure.js';
import { type ClaimedFile, Folder, INBOX } from './folder.js';
import { type Reading, readWhole } from './whole-file.js';

const LOCK = '.synapse-bridge.lock';
const RETRY_MS = 5000;
// Nothing tells when a writer is done with a whole file. Python's shutil.copy fails if it is gone before the chmod.
const GRACE_MS = 10;
// JSON may spell a byte with six, and a file has other fields too.
const FILE_BYTES_PER_MESSAGE_BYTE = 8;

/** Answers each file that appears in a folder, once. */
export class FileInbox {
  readonly folder: Folder;
  readonly #dir: string;
  readonly #client: BridgeClient;
  readonly #unlock: () => void;
  readonly #writing = inTurn();
  /** The files that are not claimed yet, and how to make each be looked at again. */
  readonly #arriving = new Map<string, () => void>();
  #dirWatcher: FSWatcher | undefined;
  #inboxWatcher: FSWatcher | undefined;
  #poll: NodeJS.Timeout | undefined;
  #scan: NodeJS.Immediate | undefined;

  /** Makes the folders, and makes this their only bridge. */
  constructor(dir: string, client: BridgeClient) {
    this.#dir = dir;
    this.#client = client;
    this.folder = new Folder(dir);
    let unlock: (() => void) | undefined;
    try {
      mkdirSync(dir, { recursive: true, mode: 0o700 });
      this.folder.create();
      unlock = takeLock(join(dir, LOCK));
    } catch (error) {
      throw invalid(`${dir} cannot be used as the bridge's folder: ${messageOf(error)}`);
    }
    if (!unlock) throw new SynapseError('CONFLICT', `Another bridge is already answering the files in ${dir}.`);
    this.#unlock = unlock;
  }

  /** `lost` is called when the folder is removed, and with it the lock. */
  start(pollMs: number | undefined, lost: (error: SynapseError) => void): void {
    for (const claim of this.folder.recover()) this.#inBackground(this.#answer(claim));
    this.#dirWatcher = watch(this.#dir, (_, name) => {
      if (!existsSync(join(this.#dir, LOCK)))
        lost(new SynapseError('FOLDER_GONE', `${this.#dir} was emptied or removed. Start the bridge again.`));
      else if (name === INBOX) this.#watchInbox();
    });
    if (pollMs !== undefined) this.#poll = setInterval(() => this.#scanSoon(), pollMs);
    this.#watchInbox();
  }

  /** What is under way stays in the folders, for the next start. */
  close(): void {
    this.#dirWatcher?.close();
    this.#inboxWatcher?.close();
    clearInterval(this.#poll);
    clearImmediate(this.#scan);
    this.#unlock();
  }

  // An inbox that is removed and made anew is another folder, which needs another watcher.
  #watchInbox(): void {
    this.#inboxWatcher?.close();
    try {
      this.#inboxWatcher = watch(this.folder.inbox, () => this.#scanSoon());
    } catch (error) {
      if (!hasCode(error, 'ENOENT')) throw error;
    }
    this.#scanSoon();
  }

  // The whole folder is listed, because the system drops events when there are too many.
  #scanSoon(): void {
    this.#scan ??= setImmediate(() => {
      this.#scan = undefined;
      this.#inBackground(
        this.#patiently(INBOX, () => {
          for (const lookAgain of this.#arriving.values()) lookAgain();
          for (const name of this.folder.waiting()) if (!this.#arriving.has(name)) this.#inBackground(this.#take(name));
        }),
      );
    });
  }

  // It stays where it is until it is whole: its writer may open it by name for each piece.
  async #take(name: string): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const changed = (ms: number): Promise<void> =>
      new Promise((resolve) => {
        clearTimeout(timer);
        timer = setTimeout(resolve, ms);
        this.#arriving.set(name, resolve);
      });
    this.#arriving.set(name, () => {});
    const path = join(this.folder.inbox, name);
    let reading = await this.#read(path, changed);
    for (let seen: Reading | undefined; reading && reading !== seen; reading = await this.#read(path, changed, seen)) {
      seen = reading;
      await delay(GRACE_MS);
    }
    clearTimeout(timer);
    const claim = reading && (await this.#patiently(name, () => this.folder.claim(name)));
    this.#arriving.delete(name);
    if (reading) this.#scanSoon(); // Another file may have taken the name already.
    if (claim) await this.#answer(claim, reading);
  }

  async #answer(claim: ClaimedFile, before?: Reading): Promise<void> {
    const { folder } = this;
    // It may have been written over between the last look and the claim.
    const reading = await this.#read(folder.pathOf(claim), delay, before);
    if (!reading) return;
    const { content } = reading;
    const unreadable = content instanceof SynapseError;
    const outcome = unreadable ? refusal(content) : await this.#client.handle(`inbox-${claim.id}`, content);
    const response = responseTo(unreadable ? null : senderOf(content), claim.name, outcome);

    const draft = await this.#patiently(claim.name, () => this.#writing(() => folder.draft(claim, response)));
    if (!draft) return;
    await this.#patiently(claim.name, () => folder.file(claim, outcome.refused ? 'rejected' : 'processed'));
    const published = await this.#patiently(claim.name, () => folder.publish(draft));
    if (published) this.#client.log(`${claim.name} → ${published}${outcome.error ? `: ${outcome.error.message}` : ''}`);
  }

  #read(path: string, changed: (ms: number) => Promise<unknown>, before?: Reading): Promise<Reading | undefined> {
    return readWhole(path, FILE_BYTES_PER_MESSAGE_BYTE * this.#client.limits.messageBytes, changed, before);
  }

  /** Repeats a step until the disk allows it. Undefined when its file has been removed. */
  async #patiently<T>(subject: string, step: () => T | Promise<T>): Promise<T | undefined> {
    for (let told = false; ; told = true) {
      this.#client.connection.closed.throwIfAborted();
      try {
        return await step();
      } catch (error) {
        if (hasCode(error, 'ENOENT')) return undefined;
        if (!told)
          this.#client.log(`${subject} waits, and is tried again every ${RETRY_MS / 1000} s: ${messageOf(error)}`);
        await delay(RETRY_MS);
      }
    }
  }

  #inBackground(work: Promise<unknown>): void {
    work.catch((error) => this.#client.connection.closed.aborted || this.#client.log(messageOf(error)));
  }
}
