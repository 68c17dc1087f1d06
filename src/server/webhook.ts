import { UsageError } from "../base/usage-error.js";
import type { Config } from "../config/config.js";

/** Both outlast the ten seconds that `fetch` gives to connecting, so a post that is given up on has been sent. */
const PATIENCE_MS = { usual: 120_000, stopping: 11_000 };

export function webhookUrl({ service }: Config): string | undefined {
  if (service.webhookUrlEnv === undefined) return undefined;
  const url = process.env[service.webhookUrlEnv] ?? "";
  if (/^https?:\/\//.test(url) && URL.canParse(url)) return url;
  throw new UsageError(`service.webhookUrlEnv names ${service.webhookUrlEnv}. Set that variable to the webhook's URL.`);
}

/** Throws if the webhook can't be reached or refuses. One that takes the post and never answers has most likely shown it. */
export async function post(webhook: string, text: string, stopping?: AbortSignal): Promise<"answered" | "unanswered"> {
  const givenUp = new AbortController();
  const timers: NodeJS.Timeout[] = [];
  const giveUpAfter = (waitMs: number) => timers.push(setTimeout(() => givenUp.abort(), waitMs));
  const hurry = () => giveUpAfter(PATIENCE_MS.stopping);
  giveUpAfter(stopping?.aborted ? PATIENCE_MS.stopping : PATIENCE_MS.usual);
  stopping?.addEventListener("abort", hurry);
  const response = await fetch(webhook, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ text, unfurl_links: false }),
    signal: givenUp.signal,
  })
    .catch((error) => {
      // The address is the secret, so no error may quote it.
      if (!givenUp.signal.aborted)
        throw new Error(`The webhook could not be reached (${error.cause?.code ?? error.name}).`);
    })
    .finally(() => {
      stopping?.removeEventListener("abort", hurry);
      for (const timer of timers) clearTimeout(timer);
    });
  if (!response) return "unanswered";
  await response.body?.cancel();
  if (!response.ok) throw new Error(`The webhook answered ${response.status}.`);
  return "answered";
}
