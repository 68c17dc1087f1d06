/** The faults that the world injects into one case. Plain data, so that it is stored and replayed with the case. */
export interface FaultSchedule {
  faults: unknown[];
}
