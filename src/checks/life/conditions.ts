import { events, settings } from "./events.js";
import type { Happening, Situation } from "./situations.js";

/** Something that can be said of one instant of a life. Its value is an event, or an event and a setting. */
interface LifeCondition {
  among: "now" | "soFar";
  hasSetting: boolean;
}

/** The plainest first. */
export const lifeConditions = new Map<string, LifeCondition>([
  ["at", { among: "now", hasSetting: false }],
  ["since", { among: "soFar", hasSetting: false }],
  ["atWhile", { among: "now", hasSetting: true }],
  ["sinceWhile", { among: "soFar", hasSetting: true }],
]);

/** The phrases for those of a trigger's conditions that are about a life, such as "at an upgrade while paused". */
export function lifePhrases(conditions: { name: string; value?: unknown }[]): string[] {
  const partsOf = (among: LifeCondition["among"]) =>
    conditions.flatMap(({ name, value }) =>
      lifeConditions.get(name)?.among === among ? [String(value).split(" ")] : [],
    );
  const now = partsOf("now");
  const earlier = partsOf("soFar").map((part) => happeningText([part]));
  return [
    ...(now.length > 0 ? [`at ${happeningText(now)}`] : []),
    ...(earlier.length > 0 ? [`at or after ${earlier.join(" and ")}`] : []),
  ];
}

/** Of one step or renewal that is all of these. Each is an event, and may have a setting. */
function happeningText(parts: string[][]): string {
  const named = [...new Set(parts.map(([event = ""]) => event))];
  const what = named
    .filter((event) => event !== "any" || named.length === 1)
    .map((event) => events[event]?.[0] ?? event);
  const within = parts.flatMap(([, setting = ""]) => settings[setting]?.[0] ?? []);
  return `${what.join(" that is also ")} ${within.join(" and ")}`.trim();
}

/** By the value of a condition, the plainest first, the bits that a happening needs to meet it. */
const wanted = new Map(
  Object.keys(events).flatMap((event, place): [string, Happening][] => [
    [event, { events: 1 << place, settings: 0 }],
    ...Object.keys(settings).map((setting, bit): [string, Happening] => [
      `${event} ${setting}`,
      { events: 1 << place, settings: 1 << bit },
    ]),
  ]),
);

export function holdsInLife({ among }: LifeCondition, value: unknown, situation: Situation): boolean {
  const { events = 0, settings = 0 } = wanted.get(value as string) ?? {};
  for (const one of situation[among]) if (one.events & events && (one.settings & settings) === settings) return true;
  return false;
}

export function lifeConditionsOn(situations: Situation[]) {
  return [...(situations.length > 0 ? lifeConditions : [])].flatMap(([name, condition]) =>
    [...wanted.keys()]
      .filter(
        (value) =>
          value.includes(" ") === condition.hasSetting && situations.some((one) => holdsInLife(condition, value, one)),
      )
      .map((value) => ({ name, value })),
  );
}

/** The conditions of one step that say nothing of a change, and so can hold at any instant. */
export const ANY_TIME = new Set([
  ..."leapDay interval notMonthly longPeriod cycleDays clamped startClamped endClamped lateAnchor leapAnchor".split(
    " ",
  ),
  ..."holdsFebruaryEnd crossesYear startMonth anchorTime clockChange zoned behindUtc aheadOfUtc timeZone".split(" "),
  ..."severalSeats oneSeat manySeats discount percentDiscount fixedDiscount fullDiscount excessDiscount".split(" "),
  ..."percent fractionalRate decimals notTwoDecimals foreign currency freePlan dear cheap plan".split(" "),
  ..."beyond32Bits beyond2038 floatShort floatOver".split(" "),
]);
