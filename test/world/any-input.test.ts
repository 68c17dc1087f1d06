import fc from "fast-check";
import Stripe from "stripe";
import { expect, test } from "vitest";
import { ToolError } from "../../src/world/errors.js";
import { faultsSchema } from "../../src/world/fault-schema.js";
import { scheduleAt } from "../../src/world/schedule.js";
import { signBadly, signWebhook } from "../../src/world/signature.js";
import { worldTools } from "../../src/world/tools.js";
import { pairWith } from "../gallery/world/hunt.js";
import { played } from "../support/world.js";

const options = { seed: 1, numRuns: 300 };
const cycle = {};
cycle.itself = cycle;
const anything = fc.oneof(
  fc.anything({ maxDepth: 2, withBigInt: true, withDate: true, withMap: true, withNullPrototype: true }),
  fc.constantFrom(1n, cycle, Object.create(null), Symbol("symbol"), () => {}),
);
const amount = fc.oneof(fc.nat(), fc.double(), fc.string());
const line = fc.record({ account: fc.string(), debit: amount, credit: amount, memo: anything });
const plausible = {
  entries: fc.array(line, { maxLength: 3 }),
  stateDiff: fc.record({ before: anything, after: anything }),
  value: anything,
  amount: fc.maxSafeNat(),
};

/** Mostly with the tool's own fields, since anything else is refused before its handler is reached. */
function callOf({ name, input }) {
  const fields = Object.keys(input.shape).map((field) => [
    field,
    fc.oneof({ arbitrary: plausible[field] ?? fc.constantFrom("a", "b", undefined), weight: 6 }, anything),
  ]);
  return fc.tuple(
    fc.constant(name),
    fc.oneof({ arbitrary: fc.record(Object.fromEntries(fields)), weight: 6 }, anything),
  );
}

test("any input to a tool gives a result or a ToolError, and leaves a trace that can be stored", async () => {
  const calls = fc.array(fc.oneof(...worldTools.map(callOf)), { minLength: 8 });
  const property = fc.asyncProperty(calls, async (calls) => {
    const unclear = [];
    async function run(_, { tools }) {
      for (const [name, input] of calls) {
        await tools[name](input).catch((error) => error instanceof ToolError || unclear.push(`${name}: ${error}`));
      }
    }
    const { observation } = await played({ run }, []);
    expect(unclear).toEqual([]);
    expect(JSON.parse(JSON.stringify(observation)).outcome).toBe("answered");
  });
  await fc.assert(property, options);
});

test.each([
  ["onWebhook", /Return an HTTP status/, fc.oneof(anything, fc.record({ status: anything }), fc.nat(700))],
  ["observe", /did not return its books/, fc.oneof(anything, fc.record({ entries: fc.array(line), other: anything }))],
])("any reply from %s is read, or refused with the way out", async (hook, wayOut, replies) => {
  const property = fc.asyncProperty(replies, async (reply) => {
    const { observation } = await played({ run() {}, [hook]: () => reply }, []);
    if (observation.outcome !== "answered") expect(observation.message).toMatch(wayOut);
  });
  await fc.assert(property, options);
});

test("Stripe's own verifier accepts any event that is signed well, and none that is signed badly", () => {
  const hows = fc.constantFrom("forged", "missing", "tampered", "stale", "retired");
  const verify = ({ headers, body }) => Stripe.webhooks.constructEvent(body, headers["stripe-signature"], "whsec_a");
  const property = fc.property(fc.string({ unit: "grapheme" }), hows, (text, how) => {
    const event = { id: "evt_1", text };
    expect(verify(signWebhook(JSON.stringify(event), ["whsec_a"]))).toEqual(event);
    expect(() => verify(signBadly(JSON.stringify(event), "whsec_a", how))).toThrow(/signature|timestamp|header/i);
  });
  fc.assert(property, options);
});

test("the bundled agents answer 401 to any webhook that was not signed with their secret", async () => {
  const parts = fc.oneof(fc.string(), fc.constantFrom(`t=${2 ** 40}`, "t=", "v1=", `v1=${"0".repeat(64)}`));
  const { onWebhook } = pairWith().proration;
  const property = fc.asyncProperty(fc.array(parts), fc.string(), async (header, body) => {
    const webhook = { headers: { "stripe-signature": header.join() }, body };
    expect(await onWebhook(webhook, { webhookSecret: "whsec_a" })).toBe(401);
  });
  await fc.assert(property, options);
});

test("every schedule that a run draws can be written in a cases file", () => {
  const upgrade = { plan: { unitAmount: 1, seats: 1 }, newPlan: { unitAmount: 2, seats: 1 } };
  for (let index = 0; index < 1000; index++) {
    const { faults } = scheduleAt(1, index, index % 3 === 0 ? upgrade : undefined);
    expect(faultsSchema.parse(faults)).toEqual(faults);
  }
});
