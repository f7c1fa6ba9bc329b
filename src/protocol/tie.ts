// A wire type is inferred from its schema, except for the types of model/. The library publishes those, and its
// users have no zod to infer them with: zod is bundled. So they stay interfaces, and each schema is tied to its own.
import type * as z from 'zod';

/** Makes every key count, optional or not. Keys that a schema only lets through are left out. */
type Spelt<T> = T extends readonly (infer Item)[]
  ? Spelt<Item>[]
  : T extends object
    ? { [Key in keyof T as string extends Key ? never : Key]-?: [Spelt<T[Key]>] }
    : T;

/** The keys at every depth, whatever their values. */
type Keys<T> = T extends readonly unknown[]
  ? null
  : T extends object
    ? { [Key in keyof T]-?: Keys<NonNullable<T[Key]>> }
    : null;

type IfSame<A, B> = [A, B] extends [B, A] ? unknown : { 'the schema has': A; 'but its type has': B };

/** Compiles only if the schema yields exactly this type. A key that it forgot would be dropped without a word. */
export function yielding<T>() {
  return <Schema extends z.ZodType<T>>(schema: Schema & IfSame<Spelt<z.output<Schema>>, Spelt<T>>): z.ZodType<T, T> =>
    schema as z.ZodType as z.ZodType<T, T>;
}

/** Compiles only if the schema takes every value of this type, and has the same keys. It may take other spellings. */
export function taking<T>() {
  return <Schema extends z.ZodType>(
    schema: Schema & IfSame<Keys<z.input<Schema>>, Keys<T>> & IfSame<T | z.input<Schema>, z.input<Schema>>,
  ): Schema => schema;
}
