import * as z from "zod";

export const stripeSettings = z.strictObject({ apiKeyEnv: z.string().optional() });

export type StripeSettings = z.infer<typeof stripeSettings>;
