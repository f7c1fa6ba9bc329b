/** One piece of content. `raw` is base64. */
export type Part = { mediaType?: string; filename?: string } & (
  | { text: string }
  | { data: unknown }
  | { url: string }
  | { raw: string }
);

/** Something that an agent makes during a task, whole or as one chunk of it. */
export interface Artifact {
  id: string;
  name?: string;
  parts: Part[];
  /** Adds its parts to the earlier artifact with this id. */
  append?: boolean;
  /** No more chunks follow. */
  last?: boolean;
}

/** The whole artifacts that a row of chunks makes. A chunk that does not append replaces its namesake. */
export function joinChunks(chunks: Artifact[]): Artifact[] {
  const whole = new Map<string, Artifact>();
  for (const { id, name, parts, append } of chunks) {
    const earlier = append ? whole.get(id) : undefined;
    if (earlier) for (const part of parts) earlier.parts.push(part);
    else whole.set(id, { id, name, parts: [...parts] });
  }
  return [...whole.values()];
}
