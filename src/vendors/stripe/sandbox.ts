import { randomUUID } from "node:crypto";
import type Stripe from "stripe";
import { retry } from "../../base/retry.js";
import { UsageError } from "../../base/usage-error.js";
import type { Discount, Plan } from "../../cases/case.js";
import { type Made, type MadeKind, removeAll } from "./cleanup.js";
import { Outage } from "./failures.js";
import type { Recurring } from "./script.js";
import { RUN_TAG, taggedName } from "./tag.js";

/** Advances have been seen to take 393 s in a busy sandbox. */
const ADVANCE_TIMEOUT_MS = 600_000;
const POLLING = { minTimeout: 250, maxTimeout: 4000 };

/** One run's share of a Stripe account: it tags what it makes, makes each price once, and removes it all. */
export class Sandbox {
  readonly metadata: Stripe.MetadataParam;
  readonly #made = new Map<string, Made>();
  readonly #catalogue = new Map<string, Promise<string>>();

  constructor(
    readonly stripe: Stripe,
    readonly runId: string,
    readonly signal: AbortSignal,
    readonly advanceTimeoutMs = ADVANCE_TIMEOUT_MS,
  ) {
    this.metadata = { [RUN_TAG]: runId };
  }

  async clock(frozenTime: number): Promise<string> {
    const clocks = this.stripe.testHelpers.testClocks;
    return this.#keep("test clock", await clocks.create({ frozen_time: frozenTime, name: taggedName(this.runId) }));
  }

  async advance(id: string, frozenTime: number): Promise<void> {
    const clocks = this.stripe.testHelpers.testClocks;
    await clocks.advance(id, { frozen_time: frozenTime });
    const { status } = await retry(() => clocks.retrieve(id), {
      ...POLLING,
      maxRetryTime: this.advanceTimeoutMs,
      signal: this.signal,
      while: (clock) => clock.status === "advancing",
    });
    if (status === "advancing") {
      throw new Outage(`A Stripe test clock was still advancing after ${this.advanceTimeoutMs} ms (timeoutMs).`);
    }
    if (status !== "ready") throw new Outage(`A Stripe test clock ended in ${status}.`);
  }

  /** A clock that can't be deleted now is tried again by `close`. */
  async release(clock: string): Promise<void> {
    const left = await removeAll(this.stripe, [{ kind: "test clock", id: clock }]);
    if (left.length === 0) this.#made.delete(clock);
  }

  async price(
    { id, unitAmount }: Pick<Plan, "id" | "unitAmount">,
    currency: string,
    recurring: Recurring,
    meter?: string,
  ) {
    const product = await this.#once("product", { name: "ledgerdiff", metadata: this.metadata }, (params) =>
      this.stripe.products.create(params),
    );
    const price: Stripe.PriceCreateParams = {
      product,
      currency,
      unit_amount: unitAmount,
      recurring: meter ? { ...recurring, usage_type: "metered", meter } : recurring,
      nickname: id,
      metadata: this.metadata,
    };
    return this.#once("price", price, (params) => this.stripe.prices.create(params));
  }

  async meteredPrice(currency: string, recurring: Recurring): Promise<string> {
    const meter = await this.#once("meter", { display_name: taggedName(this.runId) }, (params) =>
      this.stripe.billing.meters.create({
        ...params,
        event_name: `ledgerdiff_${randomUUID().replaceAll("-", "")}`,
        default_aggregation: { formula: "sum" },
      }),
    );
    return this.price({ id: "usage", unitAmount: 100 }, currency, recurring, meter);
  }

  /** Undefined for a discount of nothing, which Stripe refuses. */
  async coupon(discount: Discount, currency: string): Promise<string | undefined> {
    const off = "percent" in discount ? { percent_off: discount.percent } : { amount_off: discount.amount, currency };
    if (!off.percent_off && !off.amount_off) return undefined;
    return this.#once("coupon", off, () =>
      this.stripe.coupons.create({ ...off, duration: "forever", metadata: this.metadata }),
    );
  }

  taxRate({ percent, inclusive }: { percent: number; inclusive: boolean }): Promise<string> {
    return this.#once("tax rate", { percentage: percent, inclusive }, (params) =>
      this.stripe.taxRates.create({ ...params, display_name: "Tax", metadata: this.metadata }),
    );
  }

  /** Removes only what this object made: the shards of a run share its tag. Returns what is left. */
  close(): Promise<Made[]> {
    return removeAll(this.stripe, [...this.#made.values()]);
  }

  #once<P>(kind: MadeKind, params: P, create: (params: P) => Promise<{ id: string; livemode: boolean }>) {
    const key = JSON.stringify([kind, params]);
    let id = this.#catalogue.get(key);
    if (!id) {
      id = create(params).then((object) => this.#keep(kind, object));
      id.catch(() => this.#catalogue.delete(key));
      this.#catalogue.set(key, id);
    }
    return id;
  }

  #keep(kind: MadeKind, { id, livemode }: { id: string; livemode: boolean }): string {
    this.#made.set(id, { kind, id });
    if (livemode) throw new UsageError(`Stripe made the ${kind} ${id} in live mode. Use a sandbox's key and address.`);
    return id;
  }
}
