/** Stripe has no way to be asked this case. The message is the reason, which the report counts. */
export class Unsupported extends Error {}

/** Stripe's answers contradict each other. `property` names the finding. */
export class Contradiction extends Error {
  constructor(
    readonly property: string,
    message: string,
  ) {
    super(message);
  }
}

/** Trying again later may work. */
export class Outage extends Error {}
