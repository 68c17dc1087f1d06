import { endings } from "./ending-faults.js";
import { retries } from "./retry-faults.js";
import { gates, rollbacks } from "./rollback-faults.js";
import { severalOperations } from "./several-faults.js";
import { deliveries, signatures } from "./webhook-faults.js";

export const planted = {
  ...signatures,
  ...deliveries,
  ...retries,
  ...rollbacks,
  ...gates,
  ...endings,
  ...severalOperations,
};
