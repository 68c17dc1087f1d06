import type { RequestOptions } from "node:http";
import type Stripe from "stripe";
import * as z from "zod";
import { post } from "../../../adapters/http/post.js";
import { shownAddress } from "../../../adapters/http/secrets.js";
import { retry } from "../../../base/retry.js";
import { UsageError } from "../../../base/usage-error.js";
import { jsonOrText } from "../../../base/values.js";
import { agentFailure, messageOf } from "../../../world/errors.js";
import type { Books, Webhook } from "../../../world/play.js";
import { isSuccess } from "../../../world/status.js";
import { withPlainIds } from "../fake/account.js";
import type { Seeded } from "../seeded.js";

const POLLING = { minTimeout: 5, maxTimeout: 40 };

export interface EndpointSettings {
  url: string;
  stateUrl: string;
  timeoutMs: number;
}

const stateSchema = z.object({
  /** The id of the price that the customer may use. */
  access: z.string().nullable(),
  /** An invoice's id for each receipt sent, and for each time that access was granted or extended. */
  receipts: z.array(z.string()),
  grants: z.array(z.string()).default([]),
  /** From a consumer that works after it has answered: the ids of the events that it has finished with. */
  processed: z.array(z.string()).optional(),
});

export const receiptFor = (invoice: string) => `receipt for ${withPlainIds(invoice)}`;
export const grantFor = (invoice: string) => `grant for ${withPlainIds(invoice)}`;

/** A user's webhook endpoint during one pass, with a record of how far each event got. */
export class ConsumerEndpoint {
  readonly #accepted = new Set<string>();
  #processed: string[] | undefined;

  constructor(
    private readonly settings: EndpointSettings,
    private readonly seeded: Seeded,
    private readonly created: Stripe.Event[],
  ) {}

  /** Returns once the event has been processed, so that the world sees its whole effect. */
  async deliver({ headers, body }: Webhook): Promise<number> {
    const { id } = JSON.parse(body) as Stripe.Event;
    const deadlineMs = performance.now() + this.settings.timeoutMs;
    const { ok, status } = await this.#request(new URL(this.settings.url), { headers }, body);
    if (!ok || !this.created.some((event) => event.id === id)) return status;
    this.#accepted.add(id);
    const isPending = async () => (await this.#state()).processed?.includes(id) === false;
    const late = await retry(isPending, { ...POLLING, while: (pending) => pending && performance.now() <= deadlineMs });
    if (late) throw this.#timeout("An event was accepted, but not processed");
    return status;
  }

  async books(): Promise<Books> {
    const { access, receipts, grants } = await this.#state();
    const price = this.seeded.fake.account.all("price").find(({ id }) => id === access);
    const notifications = [...receipts.map(receiptFor), ...grants.map(grantFor)];
    return { access: price?.nickname ?? access, notifications };
  }

  async #state(): Promise<z.infer<typeof stateSchema>> {
    const url = new URL(this.settings.stateUrl);
    url.searchParams.set("subscription", this.seeded.stage.subscription.id);
    url.searchParams.set("customer", this.seeded.stage.customer);
    const { ok, status, json } = await this.#request(url, { method: "GET" });
    const { data, error } = stateSchema.safeParse(json);
    if (!ok || error) {
      const problem = ok && error ? z.prettifyError(error) : `It answered ${status}.`;
      throw new UsageError(
        `${shownAddress(url)} must answer { "access", "receipts" } as JSON, even for a subscription that it doesn't know. ${problem}`,
      );
    }
    this.#processed = data.processed;
    return data;
  }

  async #request(url: URL, options: RequestOptions, body = "") {
    const signal = AbortSignal.timeout(this.settings.timeoutMs);
    try {
      const { status, text } = await post(url, { ...options, signal }, body).reply;
      return { ok: isSuccess(status), status, json: jsonOrText(text) };
    } catch (error) {
      if (signal.aborted) throw this.#timeout(`${shownAddress(url)} gave no answer`);
      const reason = messageOf(error) || (error as NodeJS.ErrnoException).code;
      throw new UsageError(
        `Nothing answers at ${shownAddress(url)} (${reason}). Start the endpoint, or check its address.`,
      );
    }
  }

  /** Without these three steps, every failure would look like a webhook that never came. */
  #timeout(what: string): Error {
    const lines = this.created.map(({ id, type }) => {
      const processed = this.#processed ? `, ${this.#processed.includes(id) ? "" : "not "}processed` : "";
      return `${id} (${type}): created, ${this.#accepted.has(id) ? `accepted${processed}` : "not accepted"}`;
    });
    return agentFailure("timeout", [`${what} within ${this.settings.timeoutMs} ms.`, ...lines].join("\n"));
  }
}
