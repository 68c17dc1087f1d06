import { describe, expect, test } from "vitest";
import { Refused } from "../../../agents/stateful/operation.js";
import switchPlan from "../../../agents/switch.js";
import { pairWith } from "../../gallery/world/hunt.js";
import { base, inListener, inOperation } from "../../gallery/world/plant.js";
import { planted } from "../../gallery/world/planted.js";
import { aCase } from "../../support/cases.js";
import { balanceOf, played } from "../../support/world.js";

const role = "proration";
const sound = pairWith();
const back = { kind: "next-change", mode: "back" };
const overlap = (headStart, mode = "overtake") => ({ kind: "overlap", mode, headStart });
const processor = (mode, call) => ({ kind: "processor", mode, call });

// The case is a move from 90.00 to 150.00 with a third of the period left, or its cancellation.
test.each([
  [
    "reverses its entries each time that it is asked again",
    [{ kind: "decline" }],
    "Its entries for $30.00 were posted once and reversed twice: the ledger's cash moved by -$20.00, and the processor's by $0.00.",
  ],
  [
    "keeps the entries of a failed change",
    [{ kind: "decline" }],
    "The change failed, and its entries for $30.00 were never reversed: the ledger's cash moved by $20.00, and the processor's by $0.00.",
  ],
  [
    "never resumes when the payment lands",
    [{ kind: "late-payment" }],
    "With the events in this order, the subscription is active on basic (1 × 90.00) and the customer was neither charged nor refunded, where they were due $30.00, so they lose $30.00.",
    "cancellation",
  ],
  [
    "gives its charge back twice",
    [processor("invalid", "update_subscription")],
    "The subscription is active on basic (1 × 90.00) and the customer was charged $20.00 and refunded $40.00, where nothing was due, so they gain $20.00.",
  ],
  [
    "also credits a refund that timed out",
    [processor("timeout", "create_refund")],
    "The subscription is canceled and the customer was refunded $30.00 and credited $30.00, where they were due $30.00, so they gain $30.00.",
    "cancellation",
  ],
  [
    "undoes the charge for a change that timed out and stayed",
    [processor("timeout", "update_subscription")],
    "The subscription is active on pro (1 × 150.00) and the customer was charged $20.00 and refunded $20.00, where they should have paid $20.00, so they gain $20.00.",
  ],
  [
    "ignores a refund that fails later",
    [{ kind: "refund-fails" }],
    "After its refund failed, the subscription is canceled and the customer was neither charged nor refunded, where they were due $30.00, so they lose $30.00.",
    "cancellation",
  ],
  [
    "lets the slower of two upgrades win",
    [overlap(1)],
    "With changes to pro (1 × 150.00) and then pro (2 × 150.00) in flight at once, the subscription is active on pro (1 × 150.00) instead of active on pro (2 × 150.00), and the customer was charged $90.00, where they should have paid $70.00.",
  ],
])("the harm is one sentence when an agent %s", async (name, faults, harm, asked = role) => {
  const { broken } = await played(pairWith(planted[name].parts)[asked], faults, { role: asked });
  expect(broken).toEqual({ [planted[name].property]: harm });
});

describe("changes in a row", () => {
  test("are each asked from the plan before, with the history so far", async () => {
    const asked = [];
    const run = (request, context) => {
      if (context.attemptId.includes("faults"))
        asked.push([request.plan.id, request.newPlan.id, request.history.length]);
      return sound.proration.run(request, context);
    };
    const { state, held } = await played({ run }, [{ ...back, mode: "back-and-forth" }], { role });
    expect(asked).toEqual([
      ["basic", "pro", 0],
      ["pro", "basic", 1],
      ["basic", "pro", 2],
    ]);
    expect([balanceOf(state.entries, "cash"), held]).toEqual([2000, expect.arrayContaining(["new-operation"])]);
  });

  test("are tested on an agent that leaves the subscription to the world", async () => {
    const run = (request, { tools }) =>
      tools.post_entries({ idempotencyKey: request.newPlan.id, entries: switchPlan(request) });
    const { broken } = await played({ run }, [{ ...back, mode: "back-and-forth" }], { role });
    expect(broken).toEqual({
      "new-operation": expect.stringMatching(/150\.00\), the customer .* so they gain \$20\.00\.$/),
    });
  });

  test("may be paid for from the balance that an earlier one left", async () => {
    async function run(request, { tools }) {
      const posted = (await tools.list_postings()).flatMap(({ entries }) => entries);
      const canSpend = balanceOf(posted, "customer_balance") < 0;
      const entries = switchPlan(request).map((line) =>
        line.account === "cash" && canSpend ? { ...line, account: "customer_balance" } : line,
      );
      const amount = balanceOf(entries, "cash");
      if (amount > 0) await tools.create_charge({ idempotencyKey: request.id, amount });
      await tools.post_entries({ idempotencyKey: request.id, entries });
    }
    const { state, held, broken } = await played({ run }, [{ ...back, mode: "back-and-forth" }], { role });
    expect([broken, state.movements, held]).toEqual([{}, [{ kind: "charge", amount: 2000 }], ["new-operation"]]);
  });

  test.each([
    [
      "refuses the next one even alone",
      { run: (r, c) => (r.history.length ? Promise.reject(new Error("No")) : sound.proration.run(r, c)) },
    ],
    ["holds the first for the period's end", { run: ({ id }, { tools }) => tools.put_record({ key: id }) }],
  ])("are not tested on an agent that %s", async (_, agent) => {
    const { broken, held, timeline } = await played(agent, [back], { role });
    expect([broken, held.includes("new-operation")]).toEqual([{}, false]);
    expect(timeline.at(-1)).toMatch(/^This fault never arose/);
  });
});

describe("two changes in flight at once", () => {
  /** Waits for the other change, and then prices its own from the plan that it finds. */
  async function reprices(request, { tools }) {
    const { inserted } = await tools.insert_record({ key: "lock" });
    if (!inserted) throw new Error("Busy");
    const { plan } = await tools.retrieve_subscription();
    const { value: newest } = await tools.get_record({ key: "newest" });
    if (request.effectiveAt > (newest ?? "")) {
      await tools.post_entries({ idempotencyKey: request.id, entries: switchPlan({ ...request, plan }) });
      await tools.update_subscription({ plan: request.newPlan });
      await tools.put_record({ key: "newest", value: request.effectiveAt });
    }
    await tools.delete_record({ key: "lock" });
  }

  test.each([
    ["refuses the one that comes second", sound.proration],
    ["makes them in turn", { run: reprices }],
  ])("are right wherever they meet, for an agent that %s", async (_, agent) => {
    const paid = new Set();
    for (let headStart = 0; headStart < 20; headStart++) {
      for (const mode of ["overtake", "lockstep"]) {
        const { broken, held, state } = await played(agent, [overlap(headStart, mode)], { role });
        expect([broken, held.includes("concurrent-changes")], `${mode} ${headStart}`).toEqual([{}, true]);
        paid.add(`${state.subscription}: ${balanceOf(state.entries, "cash")}`);
      }
    }
    expect([...paid]).toContain("active on pro (2 × 150.00): 7000");
  });

  test("are wrong when the later one is dropped in silence", async () => {
    const { parts } = inOperation(undefined, {
      run() {
        return base.operation.run.call(this).catch((error) => {
          if (!(error instanceof Refused)) throw error;
        });
      },
    });
    const { broken } = await played(pairWith(parts).proration, [overlap(10)], { role });
    expect(Object.keys(broken)).toEqual(["concurrent-changes"]);
  });
});

describe("an event of a type that an agent doesn't know", () => {
  const known = ["invoice.paid", "charge.succeeded", "refund.created", "customer.subscription.updated"];
  const answering = (status) =>
    pairWith(
      inListener(undefined, {
        receive(webhook) {
          return known.includes(JSON.parse(webhook.body).type) ? base.listener.receive.call(this, webhook) : status;
        },
      }).parts,
    ).proration;

  test.each([200, 400, 500])("may be answered %i", async (status) => {
    const { broken, timeline } = await played(answering(status), [{ kind: "twin-events" }], { role });
    expect(timeline.join()).toMatch(/invoice\.payment_succeeded.*payment_intent\.succeeded/);
    expect(broken).toEqual({});
  });

  test("is blamed for the refund that was never paid, and not for its reply", async () => {
    const downgrade = aCase({ newPlan: { id: "starter", unitAmount: 3000, seats: 1 } });
    const { broken } = await played(answering(400), [{ kind: "refund-fails" }], { role, case: downgrade });
    expect(broken).toEqual({ "failed-refund": expect.stringContaining("they lose $20.00") });
  });
});

test("a refund that failed may be made again", async () => {
  const { parts } = inListener(undefined, {
    bookFailedRefund({ data: { object } }) {
      return this.tools.create_refund({ idempotencyKey: `again:${object.id}`, amount: object.amount });
    },
  });
  const { broken, held, state } = await played(pairWith(parts).cancellation, [{ kind: "refund-fails" }]);
  expect([broken, state.movements]).toEqual([{}, [{ kind: "refund", amount: 3000 }]]);
  expect(held).toContain("failed-refund");
});

test("no two passes share an attempt's id, though an overlap is tried again as two changes in a row", async () => {
  const ids = new Set();
  const faulty = pairWith(planted["lets the slower of two upgrades win"].parts).proration;
  /** Like an agent that keeps in memory what it has finished. */
  async function run(request, context) {
    if (!ids.has(context.attemptId)) await faulty.run(request, context);
    ids.add(context.attemptId);
  }
  const { broken } = await played({ run }, [{ kind: "each-step", mode: "overlap" }], { role });
  expect(Object.keys(broken)).toEqual(["concurrent-changes"]);
});

test("a search of each step that runs out of time says how much is left", async () => {
  const search = { breaks: () => false, hasTime: () => false };
  const { timeline } = await played(sound.proration, [{ kind: "each-step" }], { role, search });
  expect(timeline.at(-1)).toMatch(/Raise timeoutMs to try the other \d+$/);
});
