import { renameSync, writeFileSync } from 'node:fs';

interface Writing {
  /** The default lets only this user read the file. */
  mode?: number;
  /** False does not wait for the disk. */
  flush?: boolean;
  /** Where the text is written first. A file with several writers needs a draft for each. */
  draft?: string;
}

/** Replaces the file in one step, so that a reader finds the old text or the new, and never a part. */
export function writeAtomically(
  file: string,
  text: string | Uint8Array,
  { mode = 0o600, flush = true, draft = `${file}.new` }: Writing = {},
): void {
  writeFileSync(draft, text, { mode, flush });
  renameSync(draft, file);
}
