import type { Coupon, Item, Life, Step, Tier } from "../../cases/life/life.js";
import { bound, flag, id, instant, listOf, objectOf, whole, word } from "./codecs.js";
import type { Packer, Unpacker } from "./packer.js";

const tier = objectOf<Tier>({ upTo: bound, unitAmount: whole, flatAmount: whole });
const tiers = objectOf<Item["tiers"]>({ mode: word, steps: listOf(tier) });
const item = objectOf<Item>({ id: word, unitAmount: whole, seats: whole, tiers, metered: flag });
const coupon = objectOf<Coupon>({ percent: whole, amount: whole, periods: whole });
const step = objectOf<Step>({
  at: instant,
  operation: word,
  items: listOf(item),
  when: word,
  interval: word,
  trialEndsAt: instant,
  discount: coupon,
  item: word,
  quantity: whole,
});
const customer = objectOf<Life["customer"]>({ id: word, currency: word, timeZone: word });
const life = objectOf<Life>({ id, customer, currencyDecimals: whole, steps: listOf(step), until: instant });

/** A life with any field or value that the numbers have no place for goes whole into the JSON. */
export const isUsualLife = life.fits;

export function packLife(to: Packer, subject: Life): void {
  to.startInstants();
  life.pack(to, subject);
}

export function unpackLife(from: Unpacker): Life {
  from.startInstants();
  return life.unpack(from);
}
