import { formatInstant, parseInstant } from "../billing/instant.js";
import { localDay } from "../billing/zone.js";
import type { CaseInput } from "./case.js";
import { drawEffectiveTime } from "./draw-period.js";
import type { Edges } from "./edges.js";
import { randomAt } from "./random.js";

const FIRST_POSITIONS: Edges["position"][] = ["anyTime", "firstSecond", "lastSecond", "midnight", "beforeMidnight"];

/** Up to `count` distinct moments at which a real subscription could change, edges first, after its earlier changes. */
export function effectiveTimes(input: Omit<CaseInput, "effectiveAt">, count: number, seed: number): string[] {
  const { timeZone } = input.customer;
  const start = parseInstant(input.history.at(-1)?.until ?? input.period.start);
  const end = parseInstant(input.period.end);
  const period = { timeZone, start, end, startDay: localDay(timeZone, start), endDay: localDay(timeZone, end) };
  const hasInnerDays = period.endDay - period.startDay > 2;
  const times = Array.from({ length: count }, (_, index) => {
    const position = (hasInnerDays && FIRST_POSITIONS[index]) || "anyTime";
    return formatInstant(drawEffectiveTime(randomAt(seed, index, start), position, period));
  });
  return [...new Set(times)];
}
