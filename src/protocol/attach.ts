/** The most columns or rows that a viewer may have. */
export const LARGEST_SIDE = 2000;

/** What `synapse attach` and a host say to each other. Bytes travel as base64. */
export interface HostMethods {
  /** The host answers with the screen as it stands, as output. */
  attach(size: { cols: number; rows: number }): null;
  resize(size: { cols: number; rows: number }): null;
  keys(params: { data: string }): null;
}

export interface ViewerMethods {
  output(params: { data: string }): null;
}
