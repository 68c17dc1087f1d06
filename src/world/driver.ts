import type { Courier } from "./courier.js";
import type { Gap } from "./fault-schedule.js";
import type { VendorSession } from "./handlers.js";
import type { Observer } from "./observe.js";
import type { Requester } from "./requester.js";
import type { Sender } from "./sender.js";
import type { Stage } from "./stage.js";
import { changeSubscription, settlePending } from "./tools/payments.js";
import type { World } from "./world.js";

const HOUR_SECONDS = 3600;
const PAST_KEY_LIFE_SECONDS = 25 * HOUR_SECONDS;
/** Long enough for a lease to lapse, and in all well within the life of an idempotency key. */
const RETRY_WAITS_SECONDS = [60, 2 * HOUR_SECONDS, 4 * HOUR_SECONDS];

const gapSeconds = (gap: Gap) => (gap === "next-day" ? PAST_KEY_LIFE_SECONDS : HOUR_SECONDS);

/** Sees an operation through, with every retry and delivery that follows. */
export class Driver {
  readonly world: World;
  entriesBeforePayment: number | undefined;
  /** Only an agent that gets events could tell a draft from the invoice that it becomes. */
  dueDrafts: VendorSession["dueDrafts"];
  /** The operation under way, and any that is in flight beside it. */
  private asked: Requester[] = [];

  constructor(
    private readonly stage: Stage,
    private readonly observer: Observer,
    private readonly courier: Courier,
    private readonly sender: Sender,
    private readonly atVendor: boolean,
  ) {
    this.world = stage.world;
  }

  /** Delivers the events with which the period began. */
  async renew(): Promise<void> {
    const { world } = this;
    if (!this.atVendor) {
      if (world.invoice.status === "paid" && world.injector.fire("late-payment")) {
        world.invoice.status = "processing";
        world.timeline.add("fault", "The payment for this period has not landed yet");
      }
      if (world.invoice.status === "paid") world.emit("invoice.paid", world.invoice);
      world.emit("customer.subscription.updated", world.subscription);
    }
    await this.sender.flush();
  }

  async operate(requester: Requester, rival?: Requester): Promise<void> {
    const { world, sender } = this;
    const { injector } = world;
    this.asked = rival ? [requester, rival] : [requester];
    world.operation = requester.operation;

    await requester.first(rival);
    this.restartIfDue("before-events");
    if (injector.fire("long-wait")) this.wait("next-day");
    await this.deliver();
    this.restartIfDue("after-events");
    if (world.invoice.status === "processing") await this.landPayment();
    if (world.subscription.status === "canceled" && injector.fire("resubscribe")) await this.resubscribe();
    sender.release();
    await this.settle();

    // Nothing would ever tell an agent of an event that was lost, so it gets the sweep that a real one would schedule.
    const repeat = injector.fire("repeat")?.mode ?? (injector.has("lost") && "later");
    if (repeat) {
      this.wait(repeat);
      await requester.again();
      await this.settle();
    }
    const replays = sender.replays.splice(0);
    if (replays[0]) this.wait(replays[0].gap);
    for (const { event } of replays) await this.courier.replay(event);
    await sender.flush();
  }

  /** Delivers what has happened, and tries again whatever has failed, until all is done or it is time to give up. */
  async settle(): Promise<void> {
    const { world, sender } = this;
    await this.deliver();
    for (const [round, seconds] of RETRY_WAITS_SECONDS.entries()) {
      const unfinished = this.asked.filter(({ finished }) => !finished);
      if (unfinished.length === 0 && (settlePending(world) || this.awaitDrafts())) await this.deliver();
      if (unfinished.length === 0 && sender.idle) return;
      if (round === 0 && world.injector.due("long-wait")) this.wait("next-day");
      else this.elapse(seconds);
      sender.retry();
      for (const requester of unfinished) await requester.again();
      // Not earlier, so that a failed operation is retried while its charge is still pending.
      settlePending(world);
      await this.deliver();
    }
    if (this.awaitDrafts()) await this.deliver();
    sender.giveUp();
    for (const requester of this.asked) requester.finished = true;
  }

  wait(gap: Gap): void {
    if (gap === "next-day") this.world.timeline.add("fault", "25 hours pass, and idempotency keys expire");
    this.elapse(gapSeconds(gap));
  }

  private elapse(seconds: number): void {
    this.world.nowSeconds += seconds;
    if (seconds < HOUR_SECONDS) return;
    for (const finalize of this.dueDrafts?.() ?? []) {
      this.world.timeline.add("note", "After an hour, the vendor finalizes the draft by itself");
      finalize();
    }
  }

  private awaitDrafts(): boolean {
    const hasAny = Boolean(this.dueDrafts?.().length);
    if (hasAny) this.elapse(HOUR_SECONDS);
    return hasAny;
  }

  private async landPayment(): Promise<void> {
    this.entriesBeforePayment = (await this.observer.state()).entries.length;
    this.world.invoice.status = "paid";
    this.world.timeline.add("fault", "The payment lands");
    this.world.emit("invoice.paid", this.world.invoice);
  }

  /** No `invoice.paid` is sent: the tools name no subscription, so an agent would take it for the old one's. */
  private async resubscribe(): Promise<void> {
    const { world } = this;
    world.open(world.operation);
    world.timeline.add(
      "fault",
      `The customer subscribes again, and the new subscription is ${world.subscriptionWords}`,
    );
    world.emit("customer.subscription.updated", world.subscription);
    await this.sender.flush();
  }

  private restartIfDue(when: "before-events" | "after-events"): void {
    const { stage, world } = this;
    if (!stage.handlers.restarted || !world.injector.fire("restart", undefined, when)) return;
    stage.handlers = stage.handlers.restarted;
    world.timeline.add("fault", "The agent's process is restarted, and all that it held in memory is gone");
  }

  /** An agent that leaves the subscription alone has it changed by the world, and hears of that by webhook. */
  private async deliver(): Promise<void> {
    const { world, stage } = this;
    await this.sender.flush();
    const [requester] = this.asked;
    if (this.atVendor || !requester?.succeeded || requester.announcedAfter !== undefined) return;
    if (requester.cameToNothing) return;
    const { rehearsal } = requester;
    if (rehearsal ? rehearsal.announcedAfter === undefined : stage.switchboard.habits.updatesSubscription) return;
    // Under faults, an agent that has not made its usual payments has given up, or is not there yet. A later operation
    // meets no faults, and may be paid for from a balance.
    const isFirst = requester.operation === world.first;
    if (isFirst && world.movements.length < (rehearsal?.announcedAfter ?? 0)) return;
    requester.announcedAfter = world.movements.length;
    const { newPlan, plan } = requester.operation.request;
    changeSubscription(world, newPlan ? "active" : "canceled", newPlan ?? plan);
    await this.sender.flush();
  }
}
