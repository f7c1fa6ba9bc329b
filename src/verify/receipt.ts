// A receipt is `<key id>.<signature>`: the hub's Ed25519 signature of all that an attested report says.

import { createPublicKey, generateKeyPairSync, type KeyObject, sign, verify } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { writeAtomically } from '../system/atomic-file.js';
import { type Home, sha256 } from '../system/home.js';
import { type Json, writeJson } from './exact-json.js';
import type { EvidenceReport } from './report.js';

const KEY_FILE = 'receipt.key';
const RECEIPT = /^([0-9a-f]{8})\.([\w-]{86})$/;

/** `foreign`: it names a key that this home does not have, so it proves nothing either way. */
export type ReceiptState = 'genuine' | 'forged' | 'foreign';

/** Layout does not count: a model may indent the report, or a terminal drop spaces at the ends of lines. */
export function reportDigest(
  { status, timestamp, command, evidence }: Pick<EvidenceReport, 'status' | 'timestamp' | 'command' | 'evidence'>,
  data: Json,
): string {
  const evidenceLines = evidence.split('\n').map((line) => line.trim());
  return sha256(writeJson(['synapse receipt', status, timestamp, command, data, evidenceLines.filter(Boolean)]));
}

export function signReceipt(home: Home, digest: string): string {
  return `${keyId(createPublicKey(privateKey(home)))}.${signText(home, digest)}`;
}

export function signText(home: Home, text: string): string {
  return sign(null, Buffer.from(text), privateKey(home)).toString('base64url');
}

/** Its SPKI form, as base64url. */
export function publicKeyOf(home: Home): string {
  return createPublicKey(privateKey(home)).export({ type: 'spki', format: 'der' }).toString('base64url');
}

/** Makes the key on first use. Only the hub signs, under its lock. */
function privateKey(home: Home): Buffer {
  const file = home.file(KEY_FILE);
  if (!existsSync(file)) {
    const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
    writeAtomically(file, pem);
  }
  return readFileSync(file);
}

export function examineReceipt(home: Home, receipt: string, digest: string): ReceiptState {
  const [, id, signature] = RECEIPT.exec(receipt) ?? [];
  if (!signature) return 'forged';
  const key = publicKey(home);
  if (!key || keyId(key) !== id) return 'foreign';
  return verify(null, Buffer.from(digest), key, Buffer.from(signature, 'base64url')) ? 'genuine' : 'forged';
}

function publicKey(home: Home): KeyObject | undefined {
  try {
    return createPublicKey(readFileSync(home.file(KEY_FILE)));
  } catch {
    return undefined;
  }
}

function keyId(key: KeyObject): string {
  return sha256(key.export({ type: 'spki', format: 'pem' }).toString()).slice(0, 8);
}
