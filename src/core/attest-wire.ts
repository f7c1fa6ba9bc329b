/** The hub's methods for attested runs. */
export type AttestMethods = Record<never, never>;
