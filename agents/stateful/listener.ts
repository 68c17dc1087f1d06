import { createHmac, timingSafeEqual } from "node:crypto";
import type { Tools, Webhook, WorldContext } from "ledgerdiff";
import { grantAccess, type Operation, owing, Refused } from "./operation.js";

const TOLERANCE_SECONDS = 300;

export interface BillingEvent {
  id: string;
  type: string;
  data: { object: { id: string; [field: string]: unknown } };
}

/** Handles one delivery. An event is marked as handled last, and its effects have keys, so a copy at any moment is safe. */
export class Listener {
  readonly tools: Tools;

  constructor(
    readonly context: WorldContext,
    readonly operation: () => Promise<Operation>,
  ) {
    this.tools = context.tools;
  }

  async receive(webhook: Webhook): Promise<number> {
    if (!this.isGenuine(webhook)) return 401;
    await this.handle(JSON.parse(webhook.body));
    return 200;
  }

  isGenuine({ headers, body }: Webhook): boolean {
    const fields = (headers["stripe-signature"] ?? "").split(",").map((field) => field.split("="));
    const seconds = fields.find(([name]) => name === "t")?.[1];
    const signatures = fields.flatMap(([name, value]) => (name === "v1" && value ? [Buffer.from(value, "hex")] : []));
    return (
      this.isRecent(Number(seconds)) && this.isSigned(`${seconds}.${body}`, signatures, this.context.webhookSecret)
    );
  }

  isRecent(seconds: number): boolean {
    return Date.now() / 1000 - seconds <= TOLERANCE_SECONDS;
  }

  isSigned(text: string, signatures: Buffer[], secret: string): boolean {
    const wanted = createHmac("sha256", secret).update(text).digest();
    return signatures.some((signature) => signature.length === wanted.length && timingSafeEqual(signature, wanted));
  }

  async handle(event: BillingEvent): Promise<void> {
    if ((await this.tools.get_record({ key: event.id })).version > 0) return;
    await this.apply(event);
    await this.tools.insert_record({ key: event.id });
  }

  async apply(event: BillingEvent): Promise<void> {
    if (event.type === "invoice.paid") await this.onPaid();
    else if (event.type.startsWith("customer.subscription.")) await this.onSubscription(event);
    else if (event.type === "refund.failed") await this.bookFailedRefund(event);
    else if (event.data.object.origin === "dashboard") await this.bookOutsideRefund(event);
    else if (event.type === "charge.succeeded" || event.type === "refund.created") await this.sendReceipt(event);
  }

  async onPaid(): Promise<void> {
    const operation = await this.operation();
    try {
      if (await operation.wasAsked()) await operation.run();
    } catch (error) {
      // The operation has been undone, and another delivery would change nothing.
      if (!(error instanceof Refused)) throw error;
    }
  }

  async onSubscription(_event: BillingEvent): Promise<void> {
    await grantAccess(this.tools);
  }

  async bookOutsideRefund({ data }: BillingEvent): Promise<void> {
    const amount = Number(data.object.amount);
    const entries = [
      { account: "deferred_revenue", debit: amount, credit: 0 },
      { account: "cash", debit: 0, credit: amount },
    ];
    await this.tools.post_entries({ idempotencyKey: data.object.id, entries });
  }

  async bookFailedRefund({ data: { object } }: BillingEvent): Promise<void> {
    await this.tools.post_entries({ idempotencyKey: `failed:${object.id}`, entries: owing(Number(object.amount)) });
  }

  async sendReceipt({ data }: BillingEvent): Promise<void> {
    await this.tools.queue_notification({ idempotencyKey: `receipt:${data.object.id}`, kind: "receipt" });
  }
}
