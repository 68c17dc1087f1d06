import { charts } from "../billing/chart.js";
import type { AgentRequest } from "../cases/request.js";
import { Courier } from "./courier.js";
import type { Fault, Gap } from "./fault-schedule.js";
import type { Handlers, PlayOptions } from "./handlers.js";
import type { Standing } from "./holdings.js";
import { Injector } from "./injector.js";
import { Observer } from "./observe.js";
import { Requester } from "./requester.js";
import { Sender } from "./sender.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { addRefund, changeSubscription, settlePending } from "./tools/payments.js";
import type { DurableState, Trace } from "./trace.js";
import { World } from "./world.js";

const HOUR_SECONDS = 3600;
const PAST_KEY_LIFE_SECONDS = 25 * HOUR_SECONDS;
/** Long enough for a lease to lapse, and in all well within the life of an idempotency key. */
const RETRY_WAITS_SECONDS = [60, 2 * HOUR_SECONDS, 4 * HOUR_SECONDS];

const gapSeconds = (gap: Gap) => (gap === "next-day" ? PAST_KEY_LIFE_SECONDS : HOUR_SECONDS);

export interface PassPlan {
  request: AgentRequest;
  attemptId: string;
  faults: Fault[];
  recording: boolean;
  /** The same agent's pass without faults. Undefined when this is it. */
  rehearsal: Pass | undefined;
}

/** One agent's way through one operation in a world of its own, with every retry and delivery that follows. */
export class Pass {
  readonly world: World;
  readonly stage: Stage;
  readonly observer: Observer;
  readonly requester: Requester;
  readonly courier: Courier;
  readonly sender: Sender;
  before!: DurableState;
  state!: DurableState;
  /** The subscription and the access as `state` was read. A vendor need not say how the subscription stands. */
  standing: Standing | undefined;
  own!: Observer["own"];
  entriesBeforePayment: number | undefined;
  vendorVerdict: string | true | undefined;
  outsideRefunds: Trace["outsideRefunds"];
  /** How many payments the agent had made when the world changed the subscription for it. */
  private announcedAfter: number | undefined;

  constructor(
    handlers: Handlers,
    private readonly options: PlayOptions,
    private readonly plan: PassPlan,
  ) {
    const { request, attemptId, faults, recording, rehearsal } = plan;
    const { chart = charts.standard } = options;
    this.world = new World(request, attemptId, new Injector(faults), new Timeline(recording), chart);
    this.stage = new Stage(this.world, handlers, attemptId, options);
    this.observer = new Observer(this.stage);
    this.requester = new Requester(this.stage, this.observer, rehearsal !== undefined);
    this.courier = new Courier(this.stage, this.observer);
    const controlled = rehearsal?.stage.switchboard.habits.callsOnEvent ?? false;
    this.sender = new Sender(this.stage, handlers.onWebhook && this.courier, controlled);
  }

  async play(): Promise<this> {
    const { world, stage, observer, plan } = this;
    const vendor = this.options.vendor && (await this.options.vendor(stage.vendorPort()));
    stage.extraContext = vendor?.context;
    try {
      await observer.backstage("setup");
      await this.operate();
      if (world.injector.fire("second-operation")) {
        world.timeline.add("fault", "The customer does the same with a second, identical subscription");
        world.open({ ...plan.request, id: `${plan.request.id}-2` });
        stage.attemptId = `${plan.attemptId}-2`;
        this.announcedAfter = undefined;
        await this.operate();
      }
      this.state = await observer.state();
      this.standing = vendor ? vendor.standing?.() : world.standing;
      this.own = observer.own;
      if (!world.injector.has("lost")) this.vendorVerdict = vendor?.judge?.(this.state);
      if (world.injector.due("outside-refund")) await this.refundOutside();
    } catch (error) {
      // What stopped the pass matters more than a teardown that fails after it.
      await observer.backstage("teardown").catch(() => {});
      await vendor?.close?.();
      throw error;
    }
    await observer.backstage("teardown").finally(() => vendor?.close?.());
    return this;
  }

  private async operate(): Promise<void> {
    const { world, sender } = this;
    const { injector } = world;
    if (!this.options.vendor) this.renew();
    await sender.flush();
    this.before ??= await this.observer.state();

    const finished = await this.requester.first();
    this.restartIfDue("before-events");
    if (injector.fire("long-wait")) this.wait(PAST_KEY_LIFE_SECONDS);
    await this.deliver();
    this.restartIfDue("after-events");
    if (world.invoice.status === "processing") await this.landPayment();
    sender.release();
    await this.deliver();
    await this.retry(finished);

    // Nothing would ever tell an agent of an event that was lost, so it gets the sweep that a real one would schedule.
    const repeat = injector.fire("repeat")?.mode ?? (injector.has("lost") && "later");
    if (repeat) {
      this.wait(gapSeconds(repeat));
      const repeated = await this.requester.again();
      await this.deliver();
      await this.retry(repeated);
    }
    const replays = sender.replays.splice(0);
    if (replays[0]) this.wait(gapSeconds(replays[0].gap));
    for (const { event } of replays) await this.courier.replay(event);
    await sender.flush();
  }

  /** The events with which the period began. */
  private renew(): void {
    const { world } = this;
    if (world.invoice.status === "paid" && world.injector.fire("late-payment")) {
      world.invoice.status = "processing";
      world.timeline.add("fault", "The payment for this period has not landed yet");
    }
    if (world.invoice.status === "paid") world.emit("invoice.paid", world.invoice);
    world.emit("customer.subscription.updated", world.subscription);
  }

  private async landPayment(): Promise<void> {
    this.entriesBeforePayment = (await this.observer.state()).entries.length;
    this.world.invoice.status = "paid";
    this.world.timeline.add("fault", "The payment lands");
    this.world.emit("invoice.paid", this.world.invoice);
  }

  private restartIfDue(when: "before-events" | "after-events"): void {
    const { stage, world } = this;
    if (!stage.handlers.restarted || !world.injector.fire("restart", undefined, when)) return;
    stage.handlers = stage.handlers.restarted;
    world.timeline.add("fault", "The agent's process is restarted, and all that it held in memory is gone");
  }

  /** Two unequal refunds catch an agent that books the whole payment, or the running total, for each. */
  private async refundOutside(): Promise<void> {
    const { world, sender } = this;
    const tenth = Math.floor(world.invoice.amount / 10);
    if (tenth === 0 || world.invoice.status !== "paid") return;
    world.injector.fire("outside-refund");
    for (const amount of [tenth, 3 * tenth]) {
      world.timeline.add("fault", `Someone refunds ${world.money(amount)} of the period's payment at the processor`);
      addRefund(world, { amount, origin: "dashboard" });
      await sender.flush();
      await this.retry(true);
    }
    const { entries } = await this.observer.state();
    this.outsideRefunds = { amount: 4 * tenth, entries: entries.slice(this.state.entries.length) };
  }

  private async retry(alreadyFinished: boolean): Promise<void> {
    let finished = alreadyFinished;
    for (const [round, seconds] of RETRY_WAITS_SECONDS.entries()) {
      if (finished && settlePending(this.world)) await this.deliver();
      if (finished && this.sender.idle) return;
      this.wait(round === 0 && this.world.injector.due("long-wait") ? PAST_KEY_LIFE_SECONDS : seconds);
      this.sender.retry();
      finished ||= await this.requester.again();
      // Not earlier, so that a failed operation is retried while its charge is still pending.
      settlePending(this.world);
      await this.deliver();
    }
    this.sender.giveUp();
  }

  /** An agent that leaves the subscription alone has it changed by the world, and hears of that by webhook. */
  private async deliver(): Promise<void> {
    const { world, stage, plan } = this;
    await this.sender.flush();
    if (this.options.vendor || !this.requester.succeeded || this.announcedAfter !== undefined) return;
    if (!plan.rehearsal && stage.switchboard.habits.updatesSubscription) return;
    // Under faults, an agent that has not made its usual payments has given up, or is not there yet.
    if (plan.rehearsal && world.movements.length < (plan.rehearsal.announcedAfter ?? Number.POSITIVE_INFINITY)) return;
    this.announcedAfter = world.movements.length;
    const { newPlan, plan: oldPlan } = world.request;
    changeSubscription(world, newPlan ? "active" : "canceled", newPlan ?? oldPlan);
    await this.sender.flush();
  }

  private wait(seconds: number): void {
    this.world.nowSeconds += seconds;
    if (seconds === PAST_KEY_LIFE_SECONDS)
      this.world.timeline.add("fault", "25 hours pass, and idempotency keys expire");
  }
}
