import { UsageError } from "../../base/usage-error.js";

export const DEFAULT_KEY_ENV = "STRIPE_SECRET_KEY";

/** The fake takes any test key. */
export const SIMULATED_KEY = "sk_test_ledgerdiff";

export const isTestKey = (key: string) => /^(sk|rk|rkcs)_test_\w+$/.test(key);

/** The SDK sends a live key without complaint, so this is the guard. No message repeats the key. */
export function readTestKey(variable: string, user: string, otherWay = ""): string {
  const key = process.env[variable]?.trim();
  if (key && isTestKey(key)) return key;
  const problem = !key ? "is not set" : key.includes("_live_") ? "holds a live key" : "does not hold a secret test key";
  throw new UsageError(
    `${user} reads its Stripe key from ${variable}, which ${problem}. Nothing was sent. ` +
      `Set it to a sandbox's secret key (sk_test_…)${otherWay}.`,
  );
}
