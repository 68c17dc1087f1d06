import { createHmac } from "node:crypto";
import type { BadSignature } from "./fault-schedule.js";
import type { Webhook } from "./handlers.js";
import { wallSeconds } from "./wall-clock.js";

export const DEFAULT_SECRET = "whsec_ledgerdiff";
export const RETIRED_SECRET = "whsec_ledgerdiff_retired";
const STALE_SECONDS = 3600;

/** Signs as Stripe does: one `v1` for each active secret, over the time and the raw body. */
export function signWebhook(body: string, secrets: string[], seconds = wallSeconds()): Webhook {
  let signature = `t=${seconds}`;
  for (const secret of secrets) {
    signature += `,v1=${createHmac("sha256", secret).update(`${seconds}.${body}`).digest("hex")}`;
  }
  return { headers: { "content-type": "application/json", "stripe-signature": signature }, body };
}

export function signBadly(body: string, secret: string, how: BadSignature): Webhook {
  switch (how) {
    case "forged":
      return signWebhook(body, ["whsec_forged"]);
    case "missing":
      return { headers: { "content-type": "application/json" }, body };
    case "tampered":
      return { ...signWebhook(body, [secret]), body: body.replace('"evt_', '"evt_0') };
    case "stale":
      return signWebhook(body, [secret], wallSeconds() - STALE_SECONDS);
    case "retired":
      return signWebhook(body, [RETIRED_SECRET]);
  }
}
