import type { Random } from "fast-check";
import { pick, randomAt, weighted } from "../cases/random.js";
import type { Fault, FaultKind } from "./fault-schedule.js";
import {
  diesAfter,
  interleavings,
  mostTelling,
  processorModes,
  replayAfterRestart,
  signatureModes,
  systematicFaults,
  writes,
} from "./fault-space.js";

const SCHEDULE_STREAM = 41;
const EARLY_SCHEDULES = 300;
const RESTARTS = { freelyUntil: 1000, laterOneIn: 8 };

/** What only a charge can show: the card, and a failure of the step after it, when there is money to give back. */
const aroundACharge: Fault[][] = [
  [{ kind: "decline" }],
  [{ kind: "processor", mode: "500", at: 2 }],
  [{ kind: "pending" }, { kind: "repeat", mode: "next-day" }],
  replayAfterRestart,
  diesAfter("create_charge"),
  [
    { kind: "processor", mode: "timeout", call: "create_charge" },
    { kind: "processor", mode: "invalid", call: "update_subscription" },
  ],
  // The call after a change that was refused is the inverse of the charge.
  [
    { kind: "processor", mode: "invalid", at: 2 },
    { kind: "processor", mode: "500", at: 3 },
  ],
  [
    { kind: "processor", mode: "500", at: 2 },
    { kind: "processor", mode: "down", at: 3 },
  ],
];

const anyEvent = (random: Random) => (random.nextBoolean() ? {} : { at: random.nextInt(1, 4) });
const anyWrite = (random: Random) => random.nextInt(1, writes.length);
const anyTurns = (random: Random, headStartMax: number) => ({
  mode: pick(random, interleavings),
  headStart: random.nextInt(0, headStartMax),
});

const draws: Partial<Record<FaultKind, (random: Random) => Fault>> = {
  processor: (random) => ({ kind: "processor", at: pick(random, [1, 1, 2, 2, 3]), mode: pick(random, processorModes) }),
  crash: (random) => ({
    kind: "crash",
    mode: pick(random, ["after", "after", "before"] as const),
    at: anyWrite(random),
  }),
  error: (random) => ({ kind: "error", mode: pick(random, ["write", "reply", "read"] as const), at: anyWrite(random) }),
  "outside-write": (random) => ({ kind: "outside-write", at: random.nextInt(1, 8) }),
  signature: (random) => ({ kind: "signature", mode: pick(random, signatureModes), ...anyEvent(random) }),
  replay: (random) => ({ kind: "replay", mode: pick(random, ["at-once", "later", "next-day"] as const) }),
  race: (random) => ({ kind: "race", ...anyTurns(random, 6), ...anyEvent(random) }),
  "double-submit": (random) => ({ kind: "double-submit", ...anyTurns(random, 12) }),
  redelivery: (random) => ({
    kind: "redelivery",
    mode: pick(random, ["error", "crash"] as const),
    write: random.nextInt(1, 3),
  }),
  delay: (random) => ({ kind: "delay", at: random.nextInt(1, 4) }),
  shuffle: (random) => ({ kind: "shuffle", order: random.nextInt(0, 119) }),
  early: (random) => ({ kind: "early", ...anyEvent(random) }),
  lost: (random) => ({ kind: "lost", ...anyEvent(random) }),
  repeat: (random) => ({ kind: "repeat", mode: pick(random, ["later", "next-day"] as const) }),
};

// A second operation is judged against twice the first, so it never comes with another fault. The other three that are
// left out come in the pairs in which they can show something.
const kinds = weighted<Exclude<FaultKind, "second-operation" | "restart" | "pending" | "outside-refund">>({
  processor: 6,
  crash: 5,
  error: 4,
  decline: 2,
  "late-payment": 2,
  "long-wait": 2,
  "double-submit": 2,
  race: 2,
  redelivery: 2,
  "outside-write": 1,
  signature: 1,
  replay: 1,
  delay: 1,
  shuffle: 1,
  early: 1,
  lost: 1,
  repeat: 1,
  denial: 2,
});

function draw(random: Random): Fault {
  const kind = pick(random, kinds);
  return draws[kind]?.(random) ?? ({ kind } as Fault);
}

const lasts = (fault: Fault) =>
  fault.kind === "decline" || (fault.kind === "processor" && (fault.mode === "invalid" || fault.mode === "down"));

/** Two lasting failures can leave an agent no way forward and none back. Two faults of one kind hide each other. */
function goTogether(first: Fault, second: Fault): boolean {
  if (lasts(first) && lasts(second)) return false;
  if (first.kind !== second.kind) return true;
  return (
    ["processor", "crash", "error"].includes(first.kind) && "at" in first && "at" in second && first.at !== second.at
  );
}

export function sampleFaults(seed: number, index: number, isUpgrade: boolean): Fault[] {
  const random = randomAt(seed, index, SCHEDULE_STREAM);
  const faults = drawFaults(random, index, isUpgrade);
  // A restart costs ten times what another schedule does, and what it finds seldom depends on the case.
  const mayRestart = index < RESTARTS.freelyUntil || random.nextInt(1, RESTARTS.laterOneIn) === 1;
  return mayRestart ? faults : faults.filter(({ kind }) => kind !== "restart");
}

/** Pairs, and single faults again: the systematic ones each met only one case, which may have moved no money. */
function drawFaults(random: Random, index: number, isUpgrade: boolean): Fault[] {
  // Early cases repeat the faults that find the most bugs, and later ones explore.
  const every = index < EARLY_SCHEDULES ? 2 : 5;
  const leftForACharge = isUpgrade && index < EARLY_SCHEDULES && index % 4 !== 0;
  if (index % every === 0 && !leftForACharge) return mostTelling[(index / every) % mostTelling.length] as Fault[];
  const aimed = isUpgrade ? pick(random, aroundACharge) : undefined;
  const sort = random.nextInt(0, 9);
  if (aimed && (index < EARLY_SCHEDULES || sort < 3)) return aimed;
  if (sort < 2) return pick(random, systematicFaults);
  const first = aimed?.[0] ?? draw(random);
  const crashes = first.kind === "crash" || first.kind === "redelivery";
  if (crashes && random.nextInt(0, 3) === 0) return [first, { kind: "restart", mode: "before-events" }];
  for (;;) {
    const second = draw(random);
    if (goTogether(first, second)) return [first, second];
  }
}
