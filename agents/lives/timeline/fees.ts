import type { Coupon } from "ledgerdiff";
import type { Calendar } from "./calendar.js";
import { listPrice, seatCount, sum } from "./price-list.js";
import { isBillable, type Span } from "./spans.js";

/** The price of a whole period, as an exact fraction. */
type Fee = { top: bigint; bottom: bigint };

const FREE: Fee = { top: 0n, bottom: 1n };

/** Where one span gives way to the next, the rest of the old one is credited and the rest of the new one charged. */
export function feeInvoices(spans: readonly Span[], calendar: Calendar) {
  const priced = spans.map((span, index) => ({ ...span, fee: feeOf(span, spans.slice(0, index)) }));
  return priced.map((span, index) => {
    const before = priced[index - 1];
    // The day of a change counts as used, but service that begins with the period is charged from its first day.
    const earlier = spans.slice(0, index).filter(({ period }) => period === span.period);
    const opensPeriod = earlier.every(({ fromMs, service }) => fromMs === span.fromMs && service === "paused");
    const tomorrow = calendar.dateOf(span.fromMs) + 1;
    return {
      at: new Date(span.fromMs),
      credit: before ? worthFrom(tomorrow, before) : 0n,
      charge: worthFrom(opensPeriod ? span.period.startDate : tomorrow, span),
    };
  });
}

function feeOf(span: Span, earlier: readonly Span[]): Fee {
  if (!isBillable(span)) return FREE;
  const list = sum(span.items.map((item) => listPrice(item, seatCount(item) ?? 0)));
  const coupon = couponFor(span, earlier);
  if (coupon && "percent" in coupon) {
    return { top: list * BigInt(1_000_000 - Math.round(coupon.percent * 10_000)), bottom: 1_000_000n };
  }
  const left = list - BigInt(coupon?.amount ?? 0);
  return left > 0n ? { top: left, bottom: 1n } : FREE;
}

function couponFor({ discount, period }: Span, earlier: readonly Span[]): Coupon | undefined {
  // A bug, planted for the demonstration: only a new period asks whether the coupon has run out, so a change or a
  // resumption within one gets a spent coupon back. Without the next line, the agents differ only on their questions.
  if (period === earlier.at(-1)?.period) return discount;

  const discounted = earlier.filter((span) => isBillable(span) && span.discount === discount && span.period !== period);
  const periodsSpent = new Set(discounted.map((span) => span.period)).size;
  return periodsSpent < (discount?.periods ?? Infinity) ? discount : undefined;
}

/** Halves go up. */
function worthFrom(date: number, { fee, period }: Span & { fee: Fee }): bigint {
  if (fee.top === 0n || date >= period.endDate) return 0n;
  const top = fee.top * BigInt(period.endDate - date);
  const bottom = fee.bottom * BigInt(period.endDate - period.startDate);
  return top / bottom + (2n * (top % bottom) >= bottom ? 1n : 0n);
}
