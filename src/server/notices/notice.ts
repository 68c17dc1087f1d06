/** A line to post. */
export interface Notice {
  /** Added to what has been told, once the line is posted. */
  keys: string[];
  text: string;
  path: string;
}

/** What the webhook needn't be told. A source of notices adds what is no news, and deletes what would be news again. */
export type Told = Set<string>;
