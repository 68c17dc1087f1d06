export interface ThresholdResult {
  invoiced: number;
  credited: number;
  /** What waits for the next cycle: negative when it is owed to the customer. */
  carry: number;
}

/** Adds what was carried to this cycle's net, and settles the sum only if it reaches the threshold, in either direction. */
export function applyThreshold(net: number, threshold: number, carried: number): ThresholdResult {
  const pending = carried + net;
  if (Math.abs(pending) < threshold) return { invoiced: 0, credited: 0, carry: pending };
  return { invoiced: Math.max(0, pending), credited: Math.max(0, -pending), carry: 0 };
}
