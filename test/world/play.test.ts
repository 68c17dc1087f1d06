import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import Stripe from "stripe";
import { describe, expect, test } from "vitest";
import { requestFor } from "../../src/cases/request.js";
import { callTool } from "../../src/world/call-tool.js";
import { PlayEnded, playCall } from "../../src/world/play.js";
import { pairWith } from "../gallery/world/hunt.js";
import { aCase } from "../support/cases.js";
import { balanceOf, creditTo, played } from "../support/world.js";

const entries = creditTo("customer_balance");
const post = (tools, idempotencyKey?) => tools.post_entries({ idempotencyKey, entries });
const lockstep = { kind: "race", mode: "lockstep", headStart: 0 };

describe("a play", () => {
  test("with no schedule is one pass, whose postings are the entries", async () => {
    let passes = 0;
    const run = (_, { tools }) => post(tools, `pass ${++passes}`);
    const observation = await playCall(
      { run },
      { request: requestFor("cancellation", aCase()), attemptId: "a", trial: 0 },
    );
    expect([observation.entries, passes]).toEqual([entries, 1]);
  });

  test("takes its entries from the pass without faults, and its trace from the pass under them", async () => {
    const run = (_, { tools }) => post(tools, randomUUID());
    const { observation, state } = await played({ run }, [{ kind: "crash", mode: "after", at: 1 }]);
    expect(balanceOf(observation.entries, "unused_time_credit")).toBe(3000);
    expect(balanceOf(state.entries, "unused_time_credit")).toBe(6000);
  });

  test("leaves out of the entries what the agent booked for the period's own payment", async () => {
    const payment = [
      { account: "cash", debit: 9000, credit: 0 },
      { account: "deferred_revenue", debit: 0, credit: 9000 },
    ];
    const onWebhook = async ({ body }, { tools }) => {
      const { id, type } = JSON.parse(body);
      if (type === "invoice.paid") await tools.post_entries({ idempotencyKey: id, entries: payment });
      return 200;
    };
    const agent = { run: ({ id }, { tools }) => post(tools, id), onWebhook };
    const { observation, broken } = await played(agent, [{ kind: "delay", at: 1 }]);
    expect([observation.entries, broken]).toEqual([entries, {}]);
  });

  test("replays exactly, whatever its attempt is called and however random the agent's keys", async () => {
    const agent = pairWith().cancellation;
    const run = async (request, context) => {
      await context.tools.record_usage({ idempotencyKey: randomUUID() });
      await context.tools.put_record({ key: context.attemptId });
      return agent.run(request, context);
    };
    const faults = [lockstep, { kind: "crash", mode: "after", at: 9 }];
    const [first, second] = await Promise.all(
      ["first-attempt", "second-attempt"].map((attemptId) => played({ ...agent, run }, faults, { attemptId })),
    );
    expect(first.trace.fired).toHaveLength(2);
    expect(second.observation).toEqual(first.observation);
  });

  test("gives a crashed agent's catch block no effect", async () => {
    const run = ({ id }, { tools }) => post(tools, id).catch(() => post(tools, "from the grave"));
    const { state } = await played({ run }, [{ kind: "crash", mode: "after", at: 1 }]);
    expect(state.entries).toEqual(entries);
  });

  test.each([
    ["throws with no fault", { run: () => Promise.reject(new Error("no such plan")) }, { crash: "no such plan" }],
    ["returns no status", { run() {}, onWebhook() {} }, { reply: expect.stringContaining("Return an HTTP status") }],
    [
      "reports other books",
      { run() {}, observe: () => ({ ledger: [] }) },
      { reply: expect.stringContaining("ledger") },
    ],
    [
      "fails to set up",
      { run() {}, setup: () => Promise.reject(new Error("locked")) },
      { crash: "Its setup failed: locked" },
    ],
    [
      "never stops calling",
      {
        async run(_, { tools }) {
          for (;;) await tools.retrieve_charge({ id: "none" }).catch(() => {});
        },
      },
      { crash: expect.stringContaining("more than 200 tool calls") },
    ],
    [
      "answers each event by causing another",
      { run() {}, onWebhook: (_, { tools }) => tools.create_charge({ amount: 1 }).then(() => 200) },
      { "webhook-loop": expect.stringContaining("still causing events") },
    ],
  ])("ends in the agent's own fault when it %s", async (_, agent, broken) => {
    expect((await played(agent, [])).broken).toEqual(broken);
  });

  test("retries an outage that the world caused, and ends on one that it did not, after tearing down", async () => {
    const outage = new PlayEnded({ outcome: "unavailable", message: "down" });
    const passesOn = ({ id }, { tools }) => post(tools, id).catch(() => Promise.reject(outage));
    expect((await played({ run: passesOn }, [{ kind: "error", mode: "write", at: 1 }])).state.entries).toEqual(entries);

    let tornDown = false;
    const { observation } = await played({ run: () => Promise.reject(outage), teardown: () => (tornDown = true) }, []);
    expect([observation.outcome, tornDown]).toEqual(["unavailable", true]);
  });

  test("refuses a fault that it doesn't know, and lists those that it does", async () => {
    await expect(played({ run() {} }, [{ kind: "timeout" }])).rejects.toThrow(/kind "timeout". Use one of: processor/);
  });

  test("spares an agent the faults that its settings leave out", async () => {
    const run = (_, { tools }) => post(tools);
    const { state } = await played({ run }, [{ kind: "repeat", mode: "later" }], { settings: { without: ["repeat"] } });
    expect(state.entries).toEqual(entries);
  });
});

describe("a tool", () => {
  const failure = async (name, input) => {
    let caught: unknown;
    await played({ run: (_, { tools }) => callTool(tools, name, input).catch((error) => (caught = error)) }, []);
    return caught;
  };

  test("names the field that is wrong", async () => {
    const error = await failure("create_charge", { amount: 29.99 });
    expect(error).toMatchObject({ status: 400, code: "invalid_input", message: expect.stringContaining("amount") });
  });

  test.each(["charge", "constructor"])("called %s doesn't exist, and the error lists those that do", async (name) => {
    expect(await failure(name, {})).toMatchObject({ status: 404, message: expect.stringContaining("create_charge") });
  });
});

describe("webhooks", () => {
  const verifiesWithStripe = {
    run() {},
    onWebhook({ headers, body }, { webhookSecret }) {
      try {
        Stripe.webhooks.constructEvent(body, headers["stripe-signature"], webhookSecret);
        return 200;
      } catch {
        return 400;
      }
    },
  };

  test.each(["forged", "missing", "tampered", "stale", "retired", "rotating"])(
    "that are %s are told from genuine ones by Stripe's own verifier",
    async (mode) => {
      const { trace, broken } = await played(verifiesWithStripe, [{ kind: "signature", mode }]);
      expect(trace.deliveries.map(({ status }) => status)).toEqual(Array(3).fill(mode === "rotating" ? 200 : 400));
      expect(broken).toEqual({});
    },
  );

  /** Posts the credit on the cancellation's event, unless it has seen the event: a check, then an insert. */
  const checksThenInserts = (pause) => ({
    run() {},
    async onWebhook({ body }, { tools }) {
      const { id, type } = JSON.parse(body);
      await pause();
      if (type !== "customer.subscription.deleted" || (await tools.get_record({ key: id })).version) return 200;
      await pause();
      await post(tools);
      await tools.put_record({ key: id });
      return 200;
    },
  });

  test("sent twice at once are interleaved alike, however long the agent takes between calls", async () => {
    const settings = { patienceMs: 20_000 };
    const quick = await played(
      checksThenInserts(() => {}),
      [lockstep],
    );
    const slow = await played(
      checksThenInserts(() => sleep(Math.random() * 4)),
      [lockstep],
      { settings },
    );
    expect(balanceOf(quick.state.entries, "unused_time_credit")).toBe(6000);
    expect(slow.trace).toEqual(quick.trace);
  });

  test.each([lockstep, { kind: "race", mode: "overtake", headStart: 1 }, { kind: "early" }])(
    "don't deadlock an agent that does one thing at a time: %o",
    async (fault) => {
      let last = Promise.resolve();
      const inTurn = (work) => (subject, context) => {
        last = last.catch(() => {}).then(() => work(subject, context));
        return last;
      };
      const run = (_, { tools }) => tools.update_subscription({ status: "canceled" });
      const agent = { run: inTurn(run), onWebhook: inTurn(checksThenInserts(() => {}).onWebhook) };
      const { state, trace } = await played(agent, [fault], { settings: { patienceMs: 2 } });
      expect([state.entries, trace.fired.length]).toEqual([entries, 1]);
    },
  );

  test("are shuffled into every order", async () => {
    const orders = new Set();
    for (let order = 0; order < 24; order++) {
      const { timeline } = await played(pairWith().cancellation, [{ kind: "shuffle", order }]);
      orders.add(timeline.filter((text) => /^Event \d, [\w.]+$/.test(text)).join());
    }
    expect(orders.size).toBe(24);
  });
});
