import { z } from 'zod';

/** A list, of which a single item may stand without brackets. */
export function oneOrMore<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(item));
}
