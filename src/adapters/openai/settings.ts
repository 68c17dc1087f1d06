import * as z from "zod";

export const openaiSettings = z.strictObject({
  model: z.string(),
  baseURL: z.string().optional(),
  apiKeyEnv: z.string().optional(),
});

export type OpenaiSettings = z.infer<typeof openaiSettings>;
