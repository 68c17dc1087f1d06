import type { modelFailures } from "../../checks/model-failures.js";

/** The model's own doing. It ends a call, and becomes a finding under this property. */
export class ModelFailure extends Error {
  constructor(
    readonly property: keyof typeof modelFailures,
    message: string,
  ) {
    super(message);
  }
}

/** The provider's failure, never the model's. It ends a call as `unavailable`. */
export class Outage extends Error {
  constructor(
    message: string,
    readonly details: { fatal?: boolean; retryAfterMs?: number } = {},
  ) {
    super(message);
  }
}
