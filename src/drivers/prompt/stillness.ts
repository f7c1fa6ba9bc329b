import { afterAwake } from '../../system/awake.js';

/** Tells how long a screen has been still, and asks for a look when it will have been still for long enough. */
export class Stillness {
  readonly #look: () => void;
  #changedAt = performance.now();
  #cancel: (() => void) | undefined;
  #lookAt = Number.POSITIVE_INFINITY;

  constructor(look: () => void) {
    this.#look = look;
  }

  changed(): void {
    this.#changedAt = performance.now();
  }

  /** True when the screen has been still for this long. Otherwise a look follows when it will have been. */
  lasted(ms: number): boolean {
    const left = this.#changedAt + ms - performance.now();
    if (left > 0) this.lookIn(left);
    return left <= 0;
  }

  /** Never puts off a look that is due sooner. */
  lookIn(ms: number): void {
    const at = performance.now() + ms;
    if (at >= this.#lookAt) return;
    this.#cancel?.();
    this.#lookAt = at;
    const look = (): void => {
      this.#lookAt = Number.POSITIVE_INFINITY;
      this.#look();
    };
    this.#cancel = afterAwake(ms, look);
  }
}
