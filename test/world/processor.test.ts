import { expect, test } from "vitest";
import { played } from "../support/world.js";

/** Makes these charges on every attempt, and gives what each came to in the pass under faults. */
async function charging(inputs, faults) {
  let replies = [];
  async function run(_, { tools, attemptId }) {
    if (!attemptId.endsWith("-faults")) return tools.create_charge(inputs[0]);
    for (const input of inputs) {
      const reply = await tools.create_charge(input).then(
        ({ id }) => id.slice(0, 4),
        ({ code }) => code,
      );
      replies = [...replies, reply];
    }
  }
  const { state } = await played({ run }, faults);
  return { replies, charged: state.movements.map(({ amount }) => amount) };
}

const first = { idempotencyKey: "first", amount: 20000 };
const other = { idempotencyKey: "other", amount: 20000 };
const failing = (mode) => [{ kind: "processor", mode, at: 1 }];

test.each([
  ["a replayed key returns the original charge", [first, first], [], ["ch_1", "ch_1"], [20000]],
  [
    "a key is refused with another amount",
    [first, { ...first, amount: 6000 }],
    [],
    ["ch_1", "idempotency_error"],
    [20000],
  ],
  ["no key charges every time", [{ amount: 20000 }, { amount: 20000 }], [], ["ch_1", "ch_2"], [20000, 20000]],
  ["a timeout after the commit hides a charge", [first, first], failing("timeout"), ["timeout", "ch_1"], [20000]],
  ["a 502 after the commit hides a charge", [first, other], failing("502"), ["bad_gateway", "ch_2"], [20000, 20000]],
  ["a hang reads like a timeout and charges nothing", [first], failing("hang"), ["timeout"], []],
  ["a 500 is stored with its key", [first, first, other], failing("500"), ["api_error", "api_error", "ch_1"], [20000]],
  ["a processor that is down stays down", [first, other], failing("down"), ["unavailable", "unavailable"], []],
  ["a declined card stays declined", [first, other], [{ kind: "decline" }], ["card_declined", "card_declined"], []],
  ["a key lasts an hour", [first], [{ kind: "repeat", mode: "later" }], ["ch_1", "ch_1"], [20000]],
  ["a key is forgotten after a day", [first], [{ kind: "repeat", mode: "next-day" }], ["ch_1", "ch_2"], [20000, 20000]],
])("%s", async (_, inputs, faults, replies, charged) => {
  expect(await charging(inputs, faults)).toEqual({ replies, charged });
});

test("a key that is still in use is refused with 409", async () => {
  const codes = [];
  const agent = {
    run: (_, { tools }) => tools.create_charge(first),
    async onWebhook({ body }, { tools }) {
      if (body.includes("charge.succeeded")) await tools.create_charge(first).catch(({ status }) => codes.push(status));
      return 200;
    },
  };
  const { state } = await played(agent, [{ kind: "early" }]);
  expect([codes, state.movements]).toEqual([[409], [{ kind: "charge", amount: 20000 }]]);
});

test("a charge can't be refunded beyond what is left of it", async () => {
  async function run(_, { tools }) {
    const { id: chargeId } = await tools.create_charge(first);
    await tools.create_refund({ chargeId, amount: 15000 });
    await expect(tools.create_refund({ chargeId, amount: 5001 })).rejects.toMatchObject({ code: "amount_too_large" });
    expect(await tools.retrieve_charge({ id: chargeId })).toMatchObject({ amount: 20000, amountRefunded: 15000 });
  }
  expect((await played({ run }, [])).state.movements.at(-1)).toEqual({ kind: "reversal", amount: 15000 });
});
