import type { Random } from "fast-check";
import { pick, randomAt, weighted } from "../cases/random.js";
import { stepFaults } from "./each-step.js";
import type { loneKinds } from "./fault-kinds.js";
import type { Fault, FaultKind } from "./fault-schedule.js";
import {
  beyondOneOperation,
  diesAfter,
  eachStep,
  interleavings,
  mostTelling,
  processor,
  processorModes,
  replayAfterRestart,
  signatureModes,
  systematicFaults,
  writes,
} from "./fault-space.js";

const SCHEDULE_STREAM = 41;
const EARLY_SCHEDULES = 300;
/** It costs as much as eighty other schedules. Early on it goes to upgrades, which a list of prices or a file may open without. */
const EACH_STEP_EVERY = { early: 50, later: 1000 };
/** A whole search stops at its first finding, or at a module's time limit, so each sort also gets searches of its own. */
const ONE_SORT_EVERY = 20;
const RESTARTS = { freelyUntil: 1000, laterOneIn: 8 };

/** What only a charge can show: the card, and a failure of the step after it, when there is money to give back. */
const aroundACharge: Fault[][] = [
  [{ kind: "decline" }],
  [processor("500", 2)],
  [{ kind: "pending" }, { kind: "repeat", mode: "next-day" }],
  replayAfterRestart,
  diesAfter("create_charge"),
  [processor("timeout", "create_charge"), processor("invalid", "update_subscription")],
  // The call after a change that was refused is the inverse of the charge.
  [processor("invalid", 2), processor("500", 3)],
  [processor("500", 2), processor("down", 3)],
];

const anyEvent = (random: Random) => (random.nextBoolean() ? {} : { at: random.nextInt(1, 4) });
const anyWrite = (random: Random) => random.nextInt(1, writes.length);
const anyTurns = (random: Random, headStartMax: number) => ({
  mode: pick(random, interleavings),
  headStart: random.nextInt(0, headStartMax),
});

/** What a fault has beside its kind. */
const draws: { [Kind in FaultKind]?: (random: Random) => Partial<Fault & { kind: Kind }> } = {
  processor: (random) => ({ at: pick(random, [1, 1, 2, 2, 3]), mode: pick(random, processorModes) }),
  crash: (random) => ({ mode: pick(random, ["after", "after", "before"] as const), at: anyWrite(random) }),
  error: (random) => ({ mode: pick(random, ["write", "reply", "read"] as const), at: anyWrite(random) }),
  "outside-write": (random) => ({ at: random.nextInt(1, 8) }),
  signature: (random) => ({ mode: pick(random, signatureModes), ...anyEvent(random) }),
  replay: (random) => ({ mode: pick(random, ["at-once", "later", "next-day"] as const) }),
  race: (random) => ({ ...anyTurns(random, 6), ...anyEvent(random) }),
  "double-submit": (random) => anyTurns(random, 12),
  redelivery: (random) => ({ mode: pick(random, ["error", "crash"] as const), write: random.nextInt(1, 3) }),
  delay: (random) => ({ at: random.nextInt(1, 4) }),
  shuffle: (random) => ({ order: random.nextInt(0, 119) }),
  early: anyEvent,
  lost: anyEvent,
  repeat: (random) => ({ mode: pick(random, ["later", "next-day"] as const) }),
};

/** These come only in the pairs in which they can show something. */
type Paired = "restart" | "pending" | "outside-refund" | "refund-fails" | "same-second";

const kinds = weighted<Exclude<FaultKind, (typeof loneKinds)[number] | Paired>>({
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
  return { kind, ...draws[kind]?.(random) } as Fault;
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

/** Each in its turn. Two requests meet at any point of the first. */
function drawBeyond(random: Random, turn: number): Fault[] {
  const faults = beyondOneOperation[turn % beyondOneOperation.length] as Fault[];
  return faults.map((fault) => (fault.kind === "overlap" ? { ...fault, headStart: random.nextInt(0, 12) } : fault));
}

const repeatable = systematicFaults.filter((faults) => faults !== eachStep);

/** Pairs, and single faults again: the systematic ones each met only one case, which may have moved no money. */
function drawFaults(random: Random, index: number, isUpgrade: boolean): Fault[] {
  const isEarly = index < EARLY_SCHEDULES;
  if (isEarly ? isUpgrade && index % EACH_STEP_EVERY.early === 0 : index % EACH_STEP_EVERY.later === 0) return eachStep;
  if (!isEarly && index < EACH_STEP_EVERY.later && index % ONE_SORT_EVERY === 3)
    return [{ kind: "each-step", mode: stepFaults[Math.floor(index / ONE_SORT_EVERY) % stepFaults.length] }];
  // Early cases repeat the faults that find the most bugs, and later ones explore.
  const every = isEarly ? 2 : 5;
  const leftForACharge = isUpgrade && isEarly && index % 4 !== 0;
  if (index % every === 0 && !leftForACharge) return mostTelling[(index / every) % mostTelling.length] as Fault[];
  const beyondEvery = isEarly ? 4 : 20;
  // A second change goes wrong most plainly where there is a charge, so half of these are not left for one.
  if (index % beyondEvery === 1 && (!leftForACharge || index % 8 === 1))
    return drawBeyond(random, Math.floor(index / beyondEvery));
  const aimed = isUpgrade ? pick(random, aroundACharge) : undefined;
  const sort = random.nextInt(0, 9);
  if (aimed && (isEarly || sort < 3)) return aimed;
  if (sort < 2) return pick(random, repeatable);
  const first = aimed?.[0] ?? draw(random);
  const crashes = first.kind === "crash" || first.kind === "redelivery";
  if (crashes && random.nextInt(0, 3) === 0) return [first, { kind: "restart", mode: "before-events" }];
  for (;;) {
    const second = draw(random);
    if (goTogether(first, second)) return [first, second];
  }
}
