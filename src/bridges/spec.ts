/** What a bridge is started with, by its command or by a team file. */
export interface BridgeSpec {
  /** An absolute path. */
  dir: string;
  zmq?: string;
  /** Milliseconds between looks at a folder that reports no changes. */
  poll?: number;
  lineEscalations?: boolean;
}
