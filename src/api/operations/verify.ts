import { SynapseError } from '../../model/errors.js';
import { checkMessageSize } from '../../model/size.js';
import { VERIFY } from '../../protocol/operations/verify.js';
import { findAttestedRun, recordAttestedRun } from '../../store/receipts.js';
import { signReceipt } from '../../verify/receipt.js';
import { validateChecks } from '../../verify/task-check.js';
import { implement } from '../define.js';

export const verifyOperations = implement(VERIFY, {
  async verifyOn({ hub, signal }, { text, checks }) {
    checkMessageSize(text, hub.limits.reply_bytes);
    validateChecks(checks);
    hub.joined().validate(checks);
    return (await hub.joined().check(checks, text, signal)).verification;
  },

  async attest({ hub, sender }, { digest, ...facts }) {
    checkMessageSize(facts.command + facts.cwd, hub.limits.message_bytes);
    const receipt = signReceipt(hub.home, digest);
    const record = { ...facts, receipt, authority: sender.authority, sender: sender.name, recordedAt: Date.now() };
    await hub.store.write(() => recordAttestedRun(hub.store, record));
    return { receipt };
  },

  async attestedRun({ hub }, { receipt }) {
    const found = await hub.store.read(() => findAttestedRun(hub.store, receipt));
    if (!found) throw new SynapseError('NOT_FOUND', 'This hub has no record of that receipt.');
    const { sender, command, cwd, exitCode, recordedAt } = found;
    return { by: sender, command, cwd, exitCode, recordedAt: new Date(recordedAt).toISOString() };
  },
});
