import type { Happening, Payment, World } from "./world.js";

function twinOf(world: World, { type, object }: Happening): Happening | undefined {
  if (type === "invoice.paid") return { type: "invoice.payment_succeeded", object };
  if (type !== "charge.succeeded") return undefined;
  const charge = object as Payment;
  return { type: "payment_intent.succeeded", object: { ...charge, id: world.newId("pi"), chargeId: charge.id } };
}

/** Stripe tells of one payment in events of two types, and each has an id of its own. */
export function withTwins(world: World, happenings: Happening[]): Happening[] {
  if (happenings.length === 0 || !world.injector.due("twin-events")) return happenings;
  return happenings.flatMap((happening) => {
    const twin = twinOf(world, happening);
    if (!twin) return [happening];
    world.injector.fire("twin-events");
    return [happening, { ...twin, isOptional: true }];
  });
}
