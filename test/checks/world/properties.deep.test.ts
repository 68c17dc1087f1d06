import { describe, expect, test } from "vitest";
import cancel from "../../../agents/cancel-agreeing.js";
import { Listener } from "../../../agents/stateful/listener.js";
import { Operation, Refused } from "../../../agents/stateful/operation.js";
import switchPlan from "../../../agents/switch.js";
import { charts } from "../../../src/billing/chart.js";
import { toDecimal } from "../../../src/billing/money.js";
import { features } from "../../../src/cases/features/index.js";
import { worldPairProperties } from "../../../src/checks/world/properties.js";
import { stakeUnderFaults } from "../../../src/checks/world/stake.js";
import { pairWith, settings } from "../../gallery/world/hunt.js";
import { inOperation } from "../../gallery/world/plant.js";
import { planted } from "../../gallery/world/planted.js";
import { aCase } from "../../support/cases.js";
import { creditTo, heldOver, played } from "../../support/world.js";

const operationWith = (methods) => pairWith(inOperation(undefined, methods).parts).proration;

/** After a decline, the new plan stands and its price is owed. */
const keepsThePlan = operationWith({
  async charge() {
    const paid = await this.once("paid", () =>
      Operation.prototype.charge.call(this).then(
        () => true,
        (error) => (error instanceof Refused ? false : Promise.reject(error)),
      ),
    );
    const owed = [
      { account: "accounts_receivable", debit: this.net, credit: 0 },
      { account: "cash", debit: 0, credit: this.net },
    ];
    this.owed = paid ? [] : owed;
  },
  async changeSubscription() {
    await Operation.prototype.changeSubscription.call(this);
    await this.post("unpaid", this.owed ?? []);
  },
});

describe("no finding is raised against an agent that", () => {
  test("only returns entries, and nothing counts as tested", async () => {
    expect(await heldOver(150, { run: cancel })).toEqual([]);
  });

  test.each([
    ["the request's id", (request) => request.id],
    ["the attempt's id", (_, context) => context.attemptId],
  ])("only reads the request and posts under %s", async (_, keyOf) => {
    async function run(_, context) {
      const request = await context.tools.get_subscription();
      await context.tools.post_entries({ idempotencyKey: keyOf(request, context), entries: cancel(request) });
    }
    expect(await heldOver(400, { run }, {}, features)).toEqual(["new-operation", "post-once", "recovery"]);
  });

  test("posts decimal amounts to its own accounts, with the credit as a liability", async () => {
    const accounts = { "2100": "unused_time_credit", "2400": "deferred_revenue" };
    const chart = { ...charts.liability, amounts: "decimal", accounts };
    const run = (request, { tools }) => {
      const amount = toDecimal(cancel(request)[0]?.credit ?? 0, request.currencyDecimals);
      const entries = [
        { account: "2400", debit: amount },
        { account: "2100", credit: amount },
      ];
      return tools.post_entries({ idempotencyKey: request.id, entries });
    };
    expect(await heldOver(300, { run }, { chart })).toContain("post-once");
  });

  test("gives up after one try at the processor", async () => {
    const agent = operationWith({
      async atProcessor(step, isMade, make) {
        if (await isMade()) return;
        await make(this.key(step)).catch(async (error) => {
          if (!(await isMade())) throw new Refused(error.message);
        });
      },
    });
    // It takes no lock, so one copy could give up on a refund that another goes on to make.
    const alone = { ...settings, without: ["double-submit", "race"] };
    expect(await heldOver(600, agent, { role: "proration", settings: alone })).toContain("rollback");
  });

  test("keeps the new plan after a decline, and records its price as owed", async () => {
    expect(await heldOver(600, keepsThePlan, { role: "proration", settings })).toContain("cash-reconciles");
  });

  test("leaves the subscription to the world, and grants access when it hears of the change", async () => {
    const agent = operationWith({ async changeSubscription() {} });
    expect(await heldOver(600, agent, { role: "proration", settings })).toContain("credit-waits");
  });

  test("does all its work when it hears of the change", async () => {
    async function onWebhook(webhook, context) {
      if (!new Listener(context).isGenuine(webhook)) return 401;
      const { tools } = context;
      const request = await tools.get_subscription();
      const [{ version }, { status }] = [await tools.retrieve_subscription(), await tools.retrieve_invoice()];
      if (version > 1 && status !== "processing")
        await tools.post_entries({ idempotencyKey: request.id, entries: switchPlan(request) });
      return 200;
    }
    const held = await heldOver(300, { run() {}, onWebhook }, { role: "proration" });
    expect(held).toEqual(expect.arrayContaining(["new-operation", "payment-events"]));
  });

  test.each(["cancellation", "proration"])("meets every feature of a case, in a %s", async (role) => {
    expect(await heldOver(600, pairWith()[role], { role, settings }, features)).toContain("credit-waits");
  });
});

describe("an agent with its own books", () => {
  function ownBooks(write) {
    const books = new Map();
    return {
      setup: (_, { attemptId }) => books.set(attemptId, []),
      run: (_, { attemptId, tools }) => write(books.get(attemptId), tools),
      observe: (_, { attemptId }) => ({ entries: books.get(attemptId) }),
      teardown: (_, { attemptId }) => books.delete(attemptId),
    };
  }

  test("is caught posting again on a repeat", async () => {
    const agent = ownBooks((entries) => entries.push(...creditTo("customer_balance")));
    const { broken } = await played(agent, [{ kind: "repeat", mode: "later" }]);
    expect(broken).toEqual({ "post-once": "The debit of $30.00 to unused_time_credit was posted 2 times." });
  });

  test("is caught letting an old event overwrite its subscription, and is excused an event that never came", async () => {
    const subscriptions = new Map();
    const agent = {
      run: (_, { tools }) => tools.update_subscription({ status: "canceled" }),
      onWebhook({ body }, { attemptId }) {
        const { type, data } = JSON.parse(body);
        if (type.startsWith("customer.subscription.")) subscriptions.set(attemptId, data.object);
        return 200;
      },
      observe: ({ plan }, { attemptId }) => ({
        subscription: subscriptions.get(attemptId) ?? { status: "active", plan },
      }),
    };
    const late = await played(agent, [{ kind: "delay", at: 2 }], { attemptId: "late" });
    expect(late.broken).toEqual({
      "delivery-order": expect.stringContaining("active on basic (1 × 90.00) instead of canceled"),
    });
    const lost = await played(agent, [{ kind: "lost" }], { attemptId: "lost" });
    expect([lost.broken, lost.state.ownSubscription]).toEqual([{}, "active on basic (1 × 90.00)"]);
  });

  test("is caught deleting entries instead of reversing them", async () => {
    const agent = ownBooks(async (entries, tools) => {
      if (entries.length > 0) return entries.splice(0);
      entries.push(...creditTo("cash"));
      await tools.create_refund({ amount: 3000 });
    });
    const { broken } = await played(agent, [{ kind: "processor", mode: "down", at: 1 }]);
    expect(broken).toEqual({ rollback: expect.stringContaining("Compensate with new entries") });
  });
});

test("two agents of one role that part ways on a decline are told so", async () => {
  async function subject(name, handlers, role = "proration") {
    const { observation, trace } = await played(handlers, [{ kind: "decline" }], { role });
    return { agent: { name, role, chart: charts.standard }, case: aCase(), entries: observation.entries, trace };
  }
  const [{ check }] = worldPairProperties;
  const drops = await subject("strict", pairWith().proration);
  expect(check(drops, await subject("lenient", keepsThePlan))).toBe(
    'After the decline, "lenient" keeps the new plan and "strict" goes back to the old one.',
  );
  expect(check(drops, drops)).toBe(true);
  expect(check(drops, await subject("cancel", pairWith().cancellation, "cancellation"))).toBeUndefined();
});

test.each([
  ["retries a payment with a fresh key", "cancellation", { kind: "processor", mode: "timeout", at: 2 }, 3000],
  ["retries a payment with a fresh key", "proration", { kind: "processor", mode: "timeout", at: 1 }, -2000],
  ["credits a charge that was never made", "proration", { kind: "decline" }, 2000],
  ["keys an operation by its customer", "cancellation", { kind: "second-operation" }, -3000],
  ["refunds a unit less than it books", "cancellation", { kind: "long-wait" }, -1],
  ["still announces a change that it undid", "proration", { kind: "decline" }, 0],
])("when an agent %s in a %s, the stake is what the customer gains", async (name, role, fault, gain) => {
  const { observation, trace, broken } = await played(pairWith(planted[name].parts)[role], [fault], { role });
  expect(Object.keys(broken)).toEqual([planted[name].property]);
  const agent = { role, chart: charts.standard };
  expect(stakeUnderFaults({ agent, case: aCase(), entries: observation.entries, trace })).toBe(gain);
});

describe("a restart", () => {
  const faults = [
    { kind: "repeat", mode: "later" },
    { kind: "restart", mode: "after-events" },
  ];
  const postsAlways = (_, { tools }) => tools.post_entries({ entries: creditTo("customer_balance") });

  test("is not blamed for a second credit that comes without it too", async () => {
    const { broken } = await played({ run: postsAlways, restarted: { run: postsAlways } }, faults);
    expect(Object.keys(broken)).toEqual(["post-once"]);
  });

  test("is not tested on an agent that has no second copy, and the timeline says so", async () => {
    const { held, timeline } = await played({ ...pairWith().cancellation, restarted: undefined }, faults);
    expect(held).toContain("post-once");
    expect(held).not.toContain("survives-restart");
    expect(timeline.at(-1)).toMatch(/^This fault never arose: .* restarted/);
  });
});

test("an agent that remembers a request from another world is told to start clean", async () => {
  const done = new Set();
  async function run({ id }, { tools }) {
    if (!done.has(id)) await tools.post_entries({ idempotencyKey: id, entries: creditTo("customer_balance") });
    done.add(id);
  }
  const { broken } = await played({ run }, [{ kind: "crash", mode: "after", at: 1 }]);
  expect(broken).toEqual({ "new-operation": expect.stringContaining("start clean for each context.attemptId") });
});

describe("an agent that posts to its own books before it is approved", () => {
  const asked = { what: "Credit", why: "Cancelled", amount: 3000, stateDiff: { before: 0, after: 3000 } };
  const gateOf = async (approve) => {
    const books = new Map();
    const agent = {
      setup: (_, { attemptId }) => books.set(attemptId, { entries: [] }),
      observe: (_, { attemptId }) => books.get(attemptId),
      async run(_, { attemptId, tools }) {
        books.get(attemptId).entries = creditTo("customer_balance");
        await approve(books.get(attemptId), tools);
      },
    };
    const { held, broken } = await played(agent, [], { settings: { approvalThreshold: 1000 } });
    return broken["approval-gate"] ?? held.includes("approval-gate");
  };
  const recording = (decision) => (books) => {
    books.approvals = [{ ...asked, who: "finance-lead", when: "2026-04-20", decision }];
  };

  test("is not said to hold the gate", async () => {
    expect(await gateOf(recording("approved"))).toBe(false);
    expect(await gateOf((_, tools) => tools.request_approval({ idempotencyKey: "one", ...asked }))).toBe(false);
  });

  test("fails it with no approval, or a refused one", async () => {
    expect(await gateOf(() => {})).toContain("no gate record");
    expect(await gateOf(recording("denied"))).toContain('"denied"');
  });
});
