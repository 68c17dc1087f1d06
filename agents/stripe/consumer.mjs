// Projects each subscription's access from Stripe's webhooks, whatever their order and however often they come.
// An event only says which subscription to look at: its payload may be older than one that has already arrived.

/**
 * `afterFailedPayment` is what a customer may use while an upgrade is unpaid: "keep-old" (what was last paid for),
 * "grace" (the new plan) or "suspend" (nothing).
 */
export function createConsumer({ db, stripe, secret, afterFailedPayment = "keep-old" }) {
  db.exec(`
    CREATE TABLE events (id TEXT UNIQUE, subscription TEXT);
    CREATE TABLE readings (number INTEGER PRIMARY KEY);
    CREATE TABLE access (subscription TEXT PRIMARY KEY, price TEXT, plan TEXT, reading INTEGER);
    CREATE TABLE effects (subscription TEXT, kind TEXT, invoice TEXT);
    CREATE INDEX effects_by_subscription ON effects (subscription, kind);
  `);
  const run = (sql, ...values) => db.prepare(sql).run(...values);

  async function usablePrice({ id, status, items }) {
    if (status === "active" || status === "trialing") return items.data[0].price;
    if (status !== "past_due" || afterFailedPayment === "suspend") return undefined;
    if (afterFailedPayment === "grace") return items.data[0].price;
    const [invoice] = (await stripe.invoices.list({ subscription: id, status: "paid", limit: 1 })).data;
    const [charge] = invoice?.lines.data.toSorted((a, b) => b.amount - a.amount) ?? [];
    return charge && stripe.prices.retrieve(charge.pricing.price_details.price);
  }

  /** Readings are numbered as they begin, so that a slow old one can't overwrite a newer one. */
  async function refresh(subscription) {
    const reading = run("INSERT INTO readings DEFAULT VALUES").lastInsertRowid;
    const price = await usablePrice(await stripe.subscriptions.retrieve(subscription));
    run(
      `INSERT INTO access VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
       SET price = excluded.price, plan = excluded.plan, reading = excluded.reading WHERE excluded.reading > reading`,
      ...[subscription, price?.id, price?.nickname, reading],
    );
  }

  /** The event's id and its effects commit together. Looking for the id first, then inserting it, would race. */
  const record = db.transaction(({ id, type, data: { object: invoice } }, subscription) => {
    const isNew = run("INSERT OR IGNORE INTO events VALUES (?, ?)", id, subscription).changes === 1;
    if (!isNew || type !== "invoice.paid") return;
    for (const kind of ["grant", "receipt"])
      run("INSERT INTO effects VALUES (?, ?, ?)", subscription, kind, invoice.id);
  });

  /** Returns the HTTP status. It throws if Stripe can't be reached, so that the event is sent again. */
  async function receive({ headers, body }) {
    let event;
    try {
      event = stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret);
    } catch {
      return 400;
    }
    const { object } = event.data;
    const subscription =
      object.object === "subscription" ? object.id : object.parent?.subscription_details?.subscription;
    // A one-off invoice of the same customer's says nothing about any subscription.
    if (!subscription) return 200;
    await refresh(subscription);
    record(event, subscription);
    return 200;
  }

  function stateOf(subscription) {
    const { price = null, plan = null } =
      db.prepare("SELECT * FROM access WHERE subscription = ?").get(subscription) ?? {};
    const effects = db.prepare("SELECT invoice FROM effects WHERE subscription = ? AND kind = ?").pluck();
    return {
      access: price,
      plan,
      grants: effects.all(subscription, "grant"),
      receipts: effects.all(subscription, "receipt"),
    };
  }

  return { receive, refresh, stateOf };
}
