/** The hub's methods for the runs of workflows. */
export type WorkflowMethods = Record<never, never>;
