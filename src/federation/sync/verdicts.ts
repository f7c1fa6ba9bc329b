import { createPublicKey, verify } from 'node:crypto';
import type { SignedVerdict } from '../../model/verification.js';
import { type Home, sha256 } from '../../system/home.js';
import { publicKeyOf, signText } from '../../verify/receipt.js';
import type { NodeMessage } from '../node-messages.js';

type Finding = Omit<SignedVerdict, 'publicKey' | 'signature'>;

export function digestOf({ id, checks, text }: NodeMessage<'check'>): string {
  const { verify, check, allow, claim, require } = checks;
  return sha256(JSON.stringify([id, [verify, check, allow, claim, require], text]));
}

export function signVerdict(home: Home, finding: Finding): SignedVerdict {
  return { ...finding, publicKey: publicKeyOf(home), signature: signText(home, statement(finding)) };
}

export function isGenuine(signed: SignedVerdict): boolean {
  try {
    const key = createPublicKey({ key: Buffer.from(signed.publicKey, 'base64url'), format: 'der', type: 'spki' });
    return verify(null, Buffer.from(statement(signed)), key, Buffer.from(signed.signature, 'base64url'));
  } catch {
    return false;
  }
}

function statement({ node, digest, verdict, cause }: Finding): string {
  return JSON.stringify(['synapse verdict', node, digest, verdict, cause]);
}
