// The consumer behind the two routes that `ledgerdiff stripe check-webhooks` calls.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { connectStripe, newDatabase } from "./connect.mjs";
import { createConsumer } from "./consumer.mjs";

const {
  PORT = 4242,
  STRIPE_WEBHOOK_SECRET: secret = "whsec_ledgerdiff",
  AFTER_FAILED_PAYMENT: afterFailedPayment,
} = process.env;
const consumer = createConsumer({ db: newDatabase(), stripe: connectStripe(), secret, afterFailedPayment });

const server = createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
  if (pathname === "/state") return response.end(JSON.stringify(consumer.stateOf(searchParams.get("subscription"))));
  if (pathname !== "/webhooks") return response.writeHead(404).end();
  // The signature covers the bytes as they came, so the body is never parsed first.
  const status = await buffer(request)
    .then((body) => consumer.receive({ headers: request.headers, body }))
    .catch(() => 500);
  response.writeHead(status).end();
});
server.listen(PORT, "127.0.0.1", () => console.log(`Listening on http://127.0.0.1:${server.address().port}`));
