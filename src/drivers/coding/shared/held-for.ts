/** Tells whether a condition has held for a while, and calls back when that while is up. */
export class HeldFor {
  readonly #elapsed: () => void;
  #timer: NodeJS.Timeout | undefined;
  #lasted = false;

  constructor(elapsed: () => void) {
    this.#elapsed = elapsed;
  }

  check(holds: boolean, ms: number): boolean {
    if (!holds) this.reset();
    else {
      this.#timer ??= setTimeout(() => {
        this.#lasted = true;
        this.#elapsed();
      }, ms).unref();
    }
    return this.#lasted;
  }

  reset(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#lasted = false;
  }
}
