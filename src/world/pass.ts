import { charts } from "../billing/chart.js";
import type { Entry } from "../billing/entry.js";
import { Courier } from "./courier.js";
import { Driver } from "./driver.js";
import { vendorLacks } from "./errors.js";
import type { Fault } from "./fault-schedule.js";
import type { Operation } from "./handler-call.js";
import type { Handlers, PlayOptions } from "./handlers.js";
import type { Standing } from "./holdings.js";
import { Injector } from "./injector.js";
import { failRefund, refundOutside } from "./late-refunds.js";
import { Observer } from "./observe.js";
import { Requester } from "./requester.js";
import { Sender } from "./sender.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { describeEntries } from "./tools/describe-entries.js";
import type { DurableState, Trace } from "./trace.js";
import { World } from "./world.js";

export interface PassPlan extends Operation {
  faults: Fault[];
  recording: boolean;
  /** The same agent's pass without faults. Undefined when this is it. */
  rehearsal?: Pass;
  /** The same for each further change that the customer is to ask for. */
  later?: Pass[];
}

/** One agent's way through a case in a world of its own. */
export class Pass {
  readonly world: World;
  readonly stage: Stage;
  readonly observer: Observer;
  readonly requester: Requester;
  /** For the further changes that were asked for. */
  readonly laterRequesters: Requester[] = [];
  readonly courier: Courier;
  readonly sender: Sender;
  readonly driver: Driver;
  before!: DurableState;
  state!: DurableState;
  /** The subscription and the access as `state` was read. A vendor need not say how the subscription stands. */
  standing: Standing | undefined;
  own!: Observer["own"];
  vendorVerdict: string | true | undefined;
  outsideRefunds: Trace["outsideRefunds"];
  ledgerAtVendor = false;
  /** What the vendor lacked. If the pass without faults got by without it, it is not why another fails. */
  wentWithout: string | undefined;

  constructor(
    handlers: Handlers,
    private readonly options: PlayOptions,
    private readonly plan: PassPlan,
  ) {
    const { request, attemptId, faults, recording, rehearsal } = plan;
    const { chart = charts.standard, vendor } = options;
    this.world = new World({ request, attemptId }, new Injector(faults), new Timeline(recording), chart);
    this.stage = new Stage(this.world, handlers, options);
    this.observer = new Observer(this.stage);
    this.requester = new Requester(this.stage, this.observer, this.world.first, rehearsal?.requester);
    this.courier = new Courier(this.stage, this.observer);
    const controlled = rehearsal?.stage.switchboard.habits.callsOnEvent ?? false;
    this.sender = new Sender(this.stage, handlers.onWebhook && this.courier, controlled);
    this.driver = new Driver(this.stage, this.observer, this.courier, this.sender, vendor !== undefined);
  }

  /** What was posted once the period's own events had been handled. */
  get posted(): Entry[] {
    return this.state.entries.slice(this.before.entries.length);
  }

  async play(): Promise<this> {
    const { world, stage, observer, driver } = this;
    const vendor = this.options.vendor && (await this.options.vendor(stage.vendorPort()));
    stage.extraContext = vendor?.context;
    if (stage.handlers.onWebhook) driver.dueDrafts = vendor?.dueDrafts;
    try {
      await observer.backstage("setup");
      await driver.renew();
      observer.readVendor = vendor?.openBooks?.();
      this.before = await observer.state();
      await this.operate();
      this.state = await observer.state();
      if (this.plan.rehearsal?.ledgerAtVendor) this.takeVendorsLedger();
      this.standing = vendor ? vendor.standing?.() : world.standing;
      this.own = observer.own;
      if (!world.injector.has("lost")) this.vendorVerdict = vendor?.judge?.(this.state);
      const amount = await refundOutside(driver);
      if (amount > 0)
        this.outsideRefunds = { amount, entries: (await observer.state()).entries.slice(this.state.entries.length) };
    } catch (error) {
      // What stopped the pass matters more than a teardown that fails after it.
      await observer.backstage("teardown").catch(() => {});
      await vendor?.close?.();
      const lacked = vendor?.lacked?.(false);
      throw lacked ? vendorLacks(lacked) : error;
    }
    await observer.backstage("teardown").finally(() => vendor?.close?.());
    this.wentWithout = vendor?.lacked?.(false);
    const hasWorked = this.requester.succeeded && stage.switchboard.writes > 0;
    const lacked = vendor?.lacked?.(hasWorked || this.wentWithout === this.plan.rehearsal?.wentWithout);
    if (lacked) throw vendorLacks(lacked);
    return this;
  }

  /** For an agent that keeps no books, once the pass has ended. */
  takeVendorsLedger(): void {
    const { entries = [] } = this.state.atVendor ?? {};
    const { timeline, postedAmount } = this.world;
    this.ledgerAtVendor = true;
    this.state.entries = [...this.before.entries, ...entries];
    if (entries.length > 0) timeline.add("posting", `At the vendor: ${describeEntries(entries, postedAmount)}`);
  }

  private async operate(): Promise<void> {
    const { world, driver, requester } = this;
    const { rehearsal, later = [] } = this.plan;
    if (later[0] && world.injector.due("overlap")) return driver.operate(requester, this.askLater(later[0]));
    await driver.operate(requester);
    await failRefund(driver);
    if (rehearsal && world.injector.fire("second-operation")) {
      world.timeline.add("fault", "The customer does the same with a second, identical subscription");
      const second = this.askLater(rehearsal);
      world.open(second.operation);
      await driver.renew();
      await driver.operate(second);
    }
    for (const alone of later) {
      // A request names the plan that the customer is on, whoever made the last change, and must not lie about it.
      world.noteStanding();
      if (world.subscriptionWords !== alone.before.subscription) return;
      world.injector.fire("next-change");
      await driver.operate(this.askLater(alone));
    }
  }

  /** Asks what was asked in that pass, as an operation of its own. */
  private askLater({ requester: rehearsal }: Pass): Requester {
    const { request, attemptId } = this.plan;
    const number = this.laterRequesters.length + 2;
    const operation = {
      request: { ...rehearsal.operation.request, id: `${request.id}-${number}` },
      attemptId: `${attemptId}-${number}`,
    };
    const requester = new Requester(this.stage, this.observer, operation, rehearsal);
    this.laterRequesters.push(requester);
    return requester;
  }
}
