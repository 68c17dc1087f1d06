import * as z from "zod";
import { stepFaults } from "./each-step.js";
import { faultKinds, loneKinds } from "./fault-kinds.js";
import type { Fault } from "./fault-schedule.js";
import { interleavings, processorModes, routes, signatureModes } from "./fault-space.js";

const FAULTS_MAX = 8;
const processorCalls = ["create_charge", "create_refund", "update_subscription"] as const;
const crashableCalls = [...processorCalls, "post_entries", "queue_notification", "record_usage"] as const;

const at = z.int().min(1).max(1000);
const anyEvent = { at: at.optional() };
const turns = { mode: z.enum(interleavings), headStart: z.int().min(0).max(1000) };

const of = <Kind extends Fault["kind"], Shape extends z.ZodRawShape>(kinds: Kind[], shape: Shape) =>
  z.strictObject({ kind: z.literal(kinds), ...shape });

const placed = <Kind extends Fault["kind"]>(kind: Kind, modes: readonly string[], calls: readonly string[]) =>
  of([kind], { mode: z.enum(modes), at: at.optional(), call: z.enum(calls).optional() }).refine(
    (fault) => "at" in fault !== "call" in fault,
    `Place the fault with "call", such as "create_charge", or with "at", which counts from 1, and not with both.`,
  );

const unknownKind = (input: unknown) =>
  `A fault has the kind ${JSON.stringify((input as Fault).kind)}. Use one of: ${faultKinds.join(", ")}.`;

const fault = z.discriminatedUnion(
  "kind",
  [
    placed("processor", processorModes, processorCalls),
    placed("crash", ["before", "after"], crashableCalls),
    of(["restart"], { mode: z.enum(["before-events", "after-events"]) }),
    of(["error"], { mode: z.enum(["write", "reply", "read"]), at }),
    of(["outside-write", "delay"], { at }),
    of(["signature"], { mode: z.enum(signatureModes), ...anyEvent }),
    of(["replay"], { mode: z.enum(["at-once", "later", "next-day"]), ...anyEvent }),
    of(["race"], { ...turns, ...anyEvent }),
    of(["redelivery"], { mode: z.enum(["error", "crash"]), write: at }),
    of(["early", "lost"], anyEvent),
    of(["shuffle"], { order: z.int().min(0) }),
    of(["repeat"], { mode: z.enum(["later", "next-day"]) }),
    of(["double-submit", "overlap"], turns),
    of(["next-change"], { mode: z.enum(routes) }),
    of(["each-step"], { mode: z.enum(stepFaults).optional() }),
    of(["resubscribe", "same-second", "twin-events", "refund-fails"], {}),
    of(["decline", "pending", "denial", "late-payment", "long-wait", "outside-refund", "second-operation"], {}),
  ],
  { error: (issue) => (issue.code === "invalid_union" ? unknownKind(issue.input) : undefined) },
) as z.ZodType<Fault>;

/** Faults as a user writes them, in a cases file or a test. */
export const faultsSchema = z
  .array(fault)
  .max(FAULTS_MAX)
  .superRefine((faults, context) => {
    const lone = faults.length > 1 && loneKinds.find((kind) => faults.some((fault) => fault.kind === kind));
    if (lone) context.addIssue(`Give "${lone}" alone: it can't be judged beside another fault.`);
  });
