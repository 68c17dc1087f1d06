// An ordinary Stripe integration, with its own database, as a `command` agent. Only this file knows of ledgerdiff.
import { createInterface } from "node:readline";
import { createBilling } from "./billing.mjs";
import { connectStripe, newDatabase } from "./connect.mjs";
import { createConsumer } from "./consumer.mjs";

const [db, stripe] = [newDatabase(), connectStripe()];
const billing = createBilling({ db, stripe });
const consumer = createConsumer({ db, stripe, secret: process.env.STRIPE_WEBHOOK_SECRET });

const hooks = {
  operate: ({ request, context }) => billing.operate(request, context),
  setup: ({ context }) => consumer.refresh(context.stripe.subscription),
  webhook: async ({ webhook }) => ({ status: await consumer.receive(webhook) }),
  observe({ context: { stripe: ids } }) {
    const { plan, receipts } = consumer.stateOf(ids.subscription);
    return { entries: billing.entriesOf(ids.subscription), access: plan, notifications: receipts.map(() => "receipt") };
  },
};

// Messages are handled as they come, not in turn: two copies of one may be in flight at once.
createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, hook = "operate", ...message } = JSON.parse(line);
  try {
    console.log(JSON.stringify({ id, ...(await hooks[hook](message)) }));
  } catch (error) {
    console.log(JSON.stringify({ id, error: { message: error.message } }));
  }
});
