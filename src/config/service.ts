import * as z from "zod";

export const serviceSettings = z.strictObject({
  /** A ruling made in the app counts only once a second person approves it. */
  secondApproval: z.boolean().default(false),
});

export type ServiceSettings = z.infer<typeof serviceSettings>;
