import type { Random } from "fast-check";
import { pick, randomAt, weighted } from "../cases/random.js";
import type { Fault, FaultKind } from "../observations/schedule.js";

const SCHEDULE_STREAM = 41;
const EARLY_SCHEDULES = 300;
const upTo = (last: number, first = 1) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const writes = upTo(16);
const processorModes = ["timeout", "500", "invalid", "down", "hang", "502"] as const;
const signatureModes = ["forged", "missing", "tampered", "stale", "retired", "rotating"] as const;
const interleavings = ["lockstep", "overtake"] as const;

/** One of each sort, so that even a short run puts every property to the test. */
const mostTelling: Fault[] = [
  { kind: "processor", mode: "timeout", at: 1 },
  { kind: "signature", mode: "forged" },
  { kind: "replay", mode: "later" },
  { kind: "race", mode: "lockstep", headStart: 0 },
  { kind: "late-payment" },
  { kind: "repeat", mode: "later" },
  { kind: "processor", mode: "down", at: 1 },
  { kind: "shuffle", order: 0 },
  { kind: "decline" },
  { kind: "second-operation" },
  { kind: "denial" },
  { kind: "redelivery", mode: "error", write: 1 },
  { kind: "redelivery", mode: "crash", write: 2 },
  { kind: "lost" },
  { kind: "early" },
  { kind: "double-submit", mode: "lockstep", headStart: 0 },
  { kind: "repeat", mode: "next-day" },
  { kind: "replay", mode: "next-day" },
  { kind: "replay", mode: "at-once" },
  { kind: "long-wait" },
];

const atEachStep: Fault[] = [
  ...signatureModes.slice(1).map((mode): Fault => ({ kind: "signature", mode })),
  ...upTo(3)
    .flatMap((at) => processorModes.map((mode): Fault => ({ kind: "processor", mode, at })))
    .slice(1),
  ...writes.flatMap((at): Fault[] => [
    { kind: "crash", mode: "after", at },
    { kind: "error", mode: "write", at },
  ]),
  ...upTo(4).map((at): Fault => ({ kind: "delay", at })),
  ...upTo(3).flatMap((headStart) =>
    interleavings.flatMap((mode): Fault[] => [
      { kind: "race", mode, headStart },
      { kind: "double-submit", mode, headStart: headStart * 2 - 1 },
    ]),
  ),
  ...writes.map((at): Fault => ({ kind: "error", mode: "reply", at })),
  ...mostTelling.filter(({ kind }) => ["early", "lost", "denial", "second-operation"].includes(kind)),
  ...upTo(10).map((at): Fault => ({ kind: "error", mode: "read", at })),
];

/** Faults that can do no harm alone, each with one that gives it the chance. */
const tellingPairs: Fault[][] = [
  ...upTo(8).map((at): Fault[] => [{ kind: "crash", mode: "after", at }, { kind: "long-wait" }]),
  ...upTo(3).flatMap((at) =>
    (["down", "invalid"] as const).map((mode): Fault[] => [
      { kind: "processor", mode, at: 1 },
      { kind: "outside-write", at },
    ]),
  ),
];

export const systematicFaults: Fault[][] = [
  ...[...mostTelling, ...atEachStep].map((fault) => [fault]),
  ...tellingPairs,
];

/** What only a charge can show: the card, and a failure of the step after it, when there is money to give back. */
const aroundACharge: Fault[][] = [
  [{ kind: "decline" }],
  [{ kind: "processor", mode: "timeout", at: 1 }],
  [{ kind: "processor", mode: "502", at: 1 }],
  [{ kind: "processor", mode: "invalid", at: 2 }],
  [{ kind: "processor", mode: "500", at: 2 }],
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

const processorFault = (random: Random, at = pick(random, [1, 1, 2, 2, 3])): Fault => ({
  kind: "processor",
  mode: pick(random, processorModes),
  at,
});
const anyEvent = (random: Random) => (random.nextBoolean() ? {} : { at: random.nextInt(1, 4) });
const anyWrite = (random: Random) => random.nextInt(1, writes.length);
const anyTurns = (random: Random, headStartMax: number) => ({
  mode: pick(random, interleavings),
  headStart: random.nextInt(0, headStartMax),
});

const draws: Partial<Record<FaultKind, (random: Random) => Fault>> = {
  processor: processorFault,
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

const kinds = weighted<FaultKind>({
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
  "second-operation": 0,
});

function draw(random: Random, kind = pick(random, kinds)): Fault {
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

/** Pairs, and single faults again: the systematic ones each met only one case, which may have moved no money. */
export function sampleFaults(seed: number, index: number, isUpgrade: boolean): Fault[] {
  const random = randomAt(seed, index, SCHEDULE_STREAM);
  // Early in a run it is worth more to try the telling faults again; later, to explore.
  const every = index < EARLY_SCHEDULES ? 2 : 5;
  if (index % every === 0) return [mostTelling[(index / every) % mostTelling.length] as Fault];
  const aimed = isUpgrade ? pick(random, aroundACharge) : undefined;
  const sort = random.nextInt(0, 9);
  if (aimed && (index < EARLY_SCHEDULES || sort < 3)) return aimed;
  if (sort < 2) return pick(random, systematicFaults);
  const first = aimed?.[0] ?? draw(random);
  for (;;) {
    const second = draw(random);
    if (goTogether(first, second)) return [first, second];
  }
}
