export interface TimelineEvent {
  kind: "delivery" | "tool" | "fault" | "posting" | "reply";
  /** One line that a reviewer can read. */
  text: string;
}

/** What happened in the world while an agent worked under a fault schedule, and the durable state that it left. */
export interface Trace {
  timeline: TimelineEvent[];
}
