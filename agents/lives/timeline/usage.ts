import { listPrice, signatureOf } from "./price-list.js";
import { isBillable, type Span } from "./spans.js";

/** A meter runs for as long as its item, the period and the service stay the same, and is billed when it stops. */
export function usageInvoices(spans: readonly Span[]) {
  const invoices: { at: Date; charge: bigint }[] = [];
  const meters = new Map<string, number>();
  for (const [index, span] of spans.entries()) {
    const next = spans[index + 1];
    if (!next || !isBillable(span)) continue;
    for (const { item, quantity } of span.readings) meters.set(item, (meters.get(item) ?? 0) + quantity);

    const runningOn = next.period === span.period && isBillable(next) ? next.items.map(signatureOf) : [];
    for (const item of span.items) {
      const units = meters.get(item.id);
      if (units === undefined || runningOn.includes(signatureOf(item))) continue;
      invoices.push({ at: new Date(next.fromMs), charge: listPrice(item, units) });
      meters.delete(item.id);
    }
  }
  return invoices;
}
