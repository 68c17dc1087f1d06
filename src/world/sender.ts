import { type Courier, eventBody, type WorldEvent } from "./courier.js";
import type { Gap } from "./fault-schedule.js";
import type { Stage } from "./stage.js";
import { isRefusal, isSuccess } from "./status.js";
import { withTwins } from "./twin-events.js";
import { endsWithin } from "./wall-clock.js";

/** The processor's webhook queue: decides when each event goes out, and sends it again until it is accepted. */
export class Sender {
  /** The type of every event that happened, without its twin. */
  readonly types: string[] = [];
  reordered = false;
  /** Replays that wait until all else has settled. */
  readonly replays: { event: WorldEvent; gap: Gap }[] = [];
  private readonly queue: WorldEvent[] = [];
  private readonly held: WorldEvent[] = [];
  private readonly failed = new Map<WorldEvent, number>();
  private readonly inFlight: Promise<void>[] = [];
  private holding = true;
  private newestAccepted = 0;

  /** With no courier the agent has no webhook handler, and events go nowhere. */
  constructor(
    private readonly stage: Stage,
    private readonly courier: Courier | undefined,
    private readonly racesAreControlled: boolean,
  ) {
    stage.switchboard.duringCall = () => this.duringCall();
  }

  get idle(): boolean {
    return this.failed.size === 0;
  }

  /** Delivers until nothing is left but what is held or has failed. */
  async flush(): Promise<void> {
    this.collect(false);
    while (this.inFlight.length > 0 || this.queue.length > 0) {
      await (this.inFlight.shift() ?? this.deliver(this.queue.shift() as WorldEvent));
      this.collect(false);
    }
  }

  /** Queues the events that were held back, in the schedule's order. */
  release(): void {
    this.collect(false);
    this.holding = false;
    let order = this.stage.world.injector.due("shuffle")?.order ?? 0;
    while (this.held.length > 0) {
      const { length } = this.held;
      this.queue.push(...this.held.splice(length - 1 - (order % length), 1));
      order = Math.floor(order / length);
    }
  }

  retry(): void {
    this.queue.push(...this.failed.keys());
  }

  giveUp(): void {
    for (const [event, status] of this.failed) if (!isRefusal(status)) this.courier?.notAccepted(event, status);
    this.failed.clear();
  }

  /** Takes new events from the world. Returns those that are to arrive during the call that caused them. */
  private collect(caused: boolean): WorldEvent[] {
    const { world } = this.stage;
    const { injector } = world;
    const early: WorldEvent[] = [];
    const happenings = world.events.splice(0);
    if (!this.courier) return early;
    for (const { type } of happenings) this.types.push(type);
    for (const { type, object, envelope, isOptional } of withTwins(world, happenings)) {
      const number = ++injector.counts.event;
      const causedNumber = caused ? ++injector.counts.caused : 0;
      // Indented as Stripe's are, so that a handler which verifies a re-serialised body fails here as it would there.
      const body = JSON.stringify(eventBody(this.stage, type, object, envelope), null, 2);
      const event = { number, type, body, isOptional };
      if (caused && injector.fire("lost", causedNumber))
        world.timeline.add("fault", `Event ${number}, ${type}, is lost`);
      else if (caused && injector.fire("early", causedNumber)) early.push(event);
      else if (this.holding && this.isLate(event)) {
        world.timeline.add("fault", `Event ${number}, ${type}, is held back`);
        this.held.push(event);
      } else this.queue.push(event);
    }
    return early;
  }

  private isLate({ number, type }: WorldEvent): boolean {
    const { injector } = this.stage.world;
    const outlived = type === "customer.subscription.deleted" && injector.due("resubscribe");
    return Boolean(outlived || injector.fire("shuffle") || injector.fire("delay", number));
  }

  private duringCall(): Promise<void> | undefined {
    const early = this.collect(true);
    return early.length > 0 ? this.deliverEarly(early) : undefined;
  }

  private async deliverEarly(events: WorldEvent[]): Promise<void> {
    this.stage.world.timeline.add("fault", "The webhook arrives before that call returns");
    const delivering = (async () => {
      for (const event of events) await this.deliver(event);
    })();
    this.inFlight.push(delivering);
    // The handler may be waiting for the very call that is waiting for it.
    await endsWithin(this.stage.patienceMs, delivering);
  }

  private async deliver(event: WorldEvent): Promise<void> {
    const courier = this.courier as Courier;
    const { injector } = this.stage.world;
    const again = this.failed.has(event);
    const race = again ? undefined : injector.due("race", event.number);
    const signature = again ? undefined : injector.fire("signature", event.number)?.mode;
    if (signature && signature !== "rotating") await courier.badlySigned(event, signature);

    let status: number;
    if (race) status = await courier.race(event, race, this.racesAreControlled);
    else if (signature === "rotating") status = await courier.rotating(event);
    else status = await courier.genuine(event, again ? { manner: "retried" } : { isFirst: true });
    if (!isSuccess(status)) {
      this.failed.set(event, status);
      return;
    }

    this.failed.delete(event);
    this.reordered ||= event.number < this.newestAccepted;
    this.newestAccepted = Math.max(event.number, this.newestAccepted);
    const gap = injector.fire("replay", event.number)?.mode;
    // One more plain copy shows whether a duplicate is down to the race or the retry, or would happen anyway.
    if (gap === "at-once" || race || again) await courier.replay(event);
    else if (gap) this.replays.push({ event, gap });
  }
}
