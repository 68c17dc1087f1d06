import cancel from "../../../agents/cancel-agreeing.js";
import { Listener } from "../../../agents/stateful/listener.js";
import switchPlan from "../../../agents/switch.js";

// Correct agents that share nothing with the bundled one but its prices and its check of a signature.

const LEASE_MS = 30_000;

const price = (request) => (request.newPlan ? switchPlan(request) : cancel(request));
const isOn = (plan, other) => ["id", "seats", "unitAmount"].every((field) => plan[field] === other[field]);
const isMade = ({ status, plan }, { newPlan }) => (newPlan ? isOn(plan, newPlan) : status === "canceled");
const changeOf = ({ newPlan }) => (newPlan ? { plan: newPlan } : { status: "canceled" });
const netOf = (entries, name) =>
  entries.reduce((sum, { account, debit, credit }) => sum + (account === name ? debit - credit : 0), 0);
const transfer = (to, from, amount) => [
  { account: to, debit: amount, credit: 0 },
  { account: from, debit: 0, credit: amount },
];
/** All that is to be paid either way, left on one account. */
const onAccount = (entries) =>
  entries.map((line) =>
    ["cash", "customer_balance"].includes(line.account) ? { ...line, account: "accounts_receivable" } : line,
  );
const post = (tools, idempotencyKey, entries) =>
  entries.length > 0 ? tools.post_entries({ idempotencyKey, entries }) : undefined;

/** Whether the call took effect. Only a refusal says that it didn't: anything else is for a retry to find out. */
async function attempt(hasHappened, call) {
  for (let tries = 0; tries < 2 && !(await hasHappened()); tries++)
    await call().catch((error) => (error.status === 409 ? Promise.reject(error) : {}));
  return hasHappened();
}

function pay(tools, what, reference, amount) {
  const hasHappened = async () => (await tools[`list_${what}s`]({ reference })).length > 0;
  return attempt(hasHappened, () => tools[`create_${what}`]({ idempotencyKey: reference, reference, amount }));
}

const change = (tools, request) =>
  attempt(
    async () => isMade(await tools.retrieve_subscription(), request),
    () => tools.update_subscription({ idempotencyKey: `${request.id}:change`, ...changeOf(request) }),
  );

async function requirePayment(tools) {
  if ((await tools.retrieve_invoice()).status === "processing") throw new Error("Not paid yet.");
}

const verified = (handle) => async (webhook, context) => {
  if (!new Listener(context).isGenuine(webhook)) return 400;
  await handle(JSON.parse(webhook.body), context);
  return 200;
};

/** Takes access from the events themselves, by the version of the subscription that is the customer's now. */
async function followVersions({ type, data: { object } }, { tools }) {
  if (!type.startsWith("customer.subscription.") || (await tools.retrieve_subscription()).id !== object.id) return;
  if (object.version < ((await tools.get_record({ key: object.id })).value ?? 0)) return;
  await tools.put_record({ key: object.id, value: object.version });
  await tools.set_access({ planId: object.status === "active" ? object.plan.id : null });
}

async function leased({ tools, now }, work) {
  const { value: until, version } = await tools.get_record({ key: "lease" });
  const lease = { key: "lease", value: Date.parse(now) + LEASE_MS, ifVersion: version };
  if (until > Date.parse(now) || !(await tools.put_record(lease)).written) throw new Error("Busy.");
  try {
    await work();
  } finally {
    await tools.put_record({ key: "lease", value: 0 });
  }
}

/** One request at a time, priced from the plan that it finds. It never refunds, and spends the customer's balance. */
const takesTurns = {
  run: (request, context) =>
    leased(context, async () => {
      const { tools } = context;
      await requirePayment(tools);
      if ((await tools.list_postings()).some(({ idempotencyKey }) => idempotencyKey === request.id)) return;
      const { id, plan } = await tools.retrieve_subscription();
      const newest = await tools.get_record({ key: `${id}:newest` });
      const isKnown = (await tools.get_record({ key: request.id })).version > 0;
      if (!isKnown && newest.value > request.effectiveAt) throw new Error("A later change was made.");
      const own = (await tools.list_postings()).flatMap(({ idempotencyKey, entries }) =>
        idempotencyKey ? entries : [],
      );
      const value = { plan, balance: Math.max(0, -netOf(own, "customer_balance")) };
      const { value: found } = await tools.insert_record({ key: request.id, value });
      await tools.put_record({ key: `${id}:newest`, value: request.effectiveAt });
      if (!(await change(tools, request))) throw new Error("The processor refused the change.");
      const entries = price({ ...request, plan: found.plan });
      const due = netOf(entries, "cash");
      const spent = Math.min(due, found.balance);
      const isPaid = due > spent && (await pay(tools, "charge", request.id, due - spent));
      await post(tools, request.id, [
        ...entries,
        ...(spent > 0 ? transfer("customer_balance", "cash", spent) : []),
        ...(due > spent && !isPaid ? transfer("accounts_receivable", "cash", due - spent) : []),
      ]);
    }),
  onWebhook: verified(followVersions),
};

/** Books every payment when it hears of it, by whichever kind of event comes first. */
async function bookPayment({ type, data: { object } }, { tools }) {
  const book = (key, to, from) => post(tools, key, transfer(to, from, object.amount));
  if (type === "charge.succeeded") await book(object.id, "cash", "accounts_receivable");
  if (type === "payment_intent.succeeded") await book(object.chargeId, "cash", "accounts_receivable");
  if (type === "refund.created") await book(object.id, "accounts_receivable", "cash");
  if (type !== "refund.failed") return;
  await book(`${object.id}:failed`, "cash", "accounts_receivable");
  await pay(tools, "refund", `${object.id}:again`, object.amount);
}

/** Claims the plan that it starts from, leaves what is due on account, and lets the events settle it. */
const settlesByEvents = {
  async run(request, context) {
    const { tools } = context;
    await requirePayment(tools);
    const { value: found } = await tools.insert_record({ key: request.id, value: await tools.retrieve_subscription() });
    if (!isOn(found.plan, request.plan)) throw new Error("The plan has changed.");
    const { value: owner } = await tools.insert_record({ key: `${found.id}@${found.version}`, value: request.id });
    if (owner !== request.id || !(await change(tools, request))) throw new Error("The change was not made.");
    const entries = onAccount(price(request));
    await post(tools, request.id, entries);
    const due = netOf(entries, "accounts_receivable");
    if (due !== 0) await pay(tools, due > 0 ? "charge" : "refund", request.id, Math.abs(due));
    // An event may be lost, so a later request sweeps up what the processor holds.
    for (const object of await tools.list_charges({}))
      if (object.status === "succeeded") await bookPayment({ type: "charge.succeeded", data: { object } }, context);
    for (const object of await tools.list_refunds({ reference: request.id }))
      await bookPayment({ type: "refund.created", data: { object } }, context);
  },
  onWebhook: verified(async (event, context) => {
    await bookPayment(event, context);
    await followVersions(event, context);
  }),
};

/** Makes upgrades at once, and keeps a move to a cheaper plan for the period's end. */
const defersDowngrades = {
  ...takesTurns,
  async run(request, context) {
    const { plan, newPlan } = request;
    if (!newPlan || newPlan.unitAmount * newPlan.seats >= plan.unitAmount * plan.seats)
      return takesTurns.run(request, context);
    await context.tools.put_record({ key: "at-renewal", value: newPlan });
  },
};

/** Leaves the subscription to the world, and posts for each version of it that it hears of. */
const onlyListens = {
  async run(request, { tools }) {
    const { id, version } = await tools.retrieve_subscription();
    const { value: key } = await tools.insert_record({ key: request.id, value: `${id}@${version + 1}` });
    await tools.insert_record({ key, value: request });
  },
  onWebhook: verified(async (_, { tools }) => {
    const { id, version } = await tools.retrieve_subscription();
    const { value: request } = await tools.get_record({ key: `${id}@${version}` });
    if (!request || (await tools.retrieve_invoice()).status === "processing") return;
    await post(tools, request.id, onAccount(price(request)));
  }),
};

export const otherDesigns = {
  "takes requests in turn, and spends the customer's balance": takesTurns,
  "books its payments from their events": settlesByEvents,
  "keeps downgrades for the period's end": defersDowngrades,
  "leaves the subscription to the world, and posts on its events": onlyListens,
};
