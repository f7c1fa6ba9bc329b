/** Where a remote A2A agent is, and where its secrets are kept. It holds none of them, so it may be stored. */
export interface RemoteAddress {
  url: string;
  tokenEnv?: string;
  tokenFile?: string;
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  connectTimeout: number;
}
