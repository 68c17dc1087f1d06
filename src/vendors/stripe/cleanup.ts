import Stripe from "stripe";
import { RUN_TAG, runIdInName } from "./tag.js";

interface Listed {
  id: string;
  created: number;
  name?: string | null;
  display_name?: string;
  metadata?: Stripe.Metadata | null;
}

interface Kind {
  list(stripe: Stripe): AsyncIterable<Listed>;
  runId(object: Listed): string | undefined;
  remove(stripe: Stripe, id: string): Promise<unknown>;
}

const page = { limit: 100 };
const inMetadata = (object: Listed) => object.metadata?.[RUN_TAG];

const archived = (resource: "prices" | "products" | "taxRates"): Kind => ({
  list: (stripe) => stripe[resource].list({ ...page, active: true }),
  runId: inMetadata,
  remove: (stripe, id) => stripe[resource].update(id, { active: false }),
});

/**
 * What a run makes, in the order in which it is removed. A clock takes its customers, subscriptions and invoices with
 * it. Stripe can't delete the last four, only archive them.
 */
const kinds = {
  "test clock": {
    list: (stripe) => stripe.testHelpers.testClocks.list(page),
    runId: (clock) => runIdInName(clock.name ?? null),
    remove: (stripe, id) => stripe.testHelpers.testClocks.del(id),
  },
  coupon: {
    list: (stripe) => stripe.coupons.list(page),
    runId: inMetadata,
    remove: (stripe, id) => stripe.coupons.del(id),
  },
  price: archived("prices"),
  product: archived("products"),
  "tax rate": archived("taxRates"),
  meter: {
    list: (stripe) => stripe.billing.meters.list({ ...page, status: "active" }),
    runId: (meter) => runIdInName(meter.display_name ?? null),
    remove: (stripe, id) => stripe.billing.meters.deactivate(id),
  },
} satisfies Record<string, Kind>;

export type MadeKind = keyof typeof kinds;
const madeKinds = Object.keys(kinds) as MadeKind[];

export interface Made {
  kind: MadeKind;
  id: string;
}

export interface Leftover extends Made {
  runId: string;
  created: number;
}

/** Everything in the sandbox that carries a run's tag. */
export async function findLeftovers(stripe: Stripe): Promise<Leftover[]> {
  const found: Leftover[] = [];
  for (const kind of madeKinds) {
    const { list, runId: runIdOf }: Kind = kinds[kind];
    for await (const object of list(stripe)) {
      const runId = runIdOf(object);
      if (runId) found.push({ kind, id: object.id, runId, created: object.created });
    }
  }
  return found;
}

const REMOVALS_IN_FLIGHT_MAX = 20;

/** Returns what it could not remove. It gives up once a whole group fails, since Stripe is then out of reach. */
export async function removeAll<T extends Made>(stripe: Stripe, made: T[]): Promise<T[]> {
  const left = new Set(made);
  for (const kind of madeKinds) {
    const queue = made.filter((object) => object.kind === kind);
    while (queue.length > 0) {
      const group = queue.splice(0, REMOVALS_IN_FLIGHT_MAX);
      const removed = await Promise.all(
        group.map(async (object) => (await remove(stripe, object)) && left.delete(object)),
      );
      if (group.length === REMOVALS_IN_FLIGHT_MAX && !removed.includes(true)) return [...left];
    }
  }
  return [...left];
}

async function remove(stripe: Stripe, { kind, id }: Made): Promise<boolean> {
  try {
    await kinds[kind].remove(stripe, id);
    return true;
  } catch (error) {
    if (!(error instanceof Stripe.errors.StripeError)) throw error;
    return error.code === "resource_missing";
  }
}
