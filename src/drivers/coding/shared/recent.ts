// Signals about a turn can trail the next turn's first, but not those of several more.
const KEPT = 8;

/** A record for each of the latest turns, made on first use. */
export class Recent<Value> {
  readonly #values = new Map<string, Value>();
  readonly #make: () => Value;

  constructor(make: () => Value) {
    this.#make = make;
  }

  has(key: string): boolean {
    return this.#values.has(key);
  }

  of(key: string): Value {
    const value = this.#values.get(key) ?? this.#make();
    this.#values.set(key, value);
    for (const old of [...this.#values.keys()].slice(0, -KEPT)) this.#values.delete(old);
    return value;
  }
}
