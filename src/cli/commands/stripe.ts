import { once } from "node:events";
import { type Command, InvalidArgumentError, Option } from "commander";
import { visible } from "../../base/visible.js";
import { type Block, listBlock } from "../../report/blocks.js";
import type { ConsumerCheck, StoryResult } from "../../vendors/stripe/consumer/check.js";
import { DEFAULT_KEY_ENV } from "../../vendors/stripe/key.js";
import type { Sweep, SweptRun } from "../../vendors/stripe/sweep.js";
import { exitCodes, interruption } from "../exit.js";
import { withJson } from "../json-output.js";
import { type OutputOptions, print } from "../output.js";
import { isHttpAddress, portNumber, wholeNumber } from "../parsers.js";

const FAKE_PORT = 12111;

function address(text: string): string {
  if (isHttpAddress(text)) return text;
  throw new InvalidArgumentError("Give an address such as http://127.0.0.1:4242/webhooks.");
}

export function register(program: Command): void {
  program
    .command("fake")
    .description("serve a stand-in for a vendor")
    .command("stripe")
    .description("serve a simulated Stripe on 127.0.0.1, until interrupted")
    .option("--port <n>", "where to listen; 0 takes any free port", portNumber, FAKE_PORT)
    .option("--webhook-url <url>", "post every event there, signed", address)
    .option("--secret <whsec>", "the test secret that signs them (default: whsec_ledgerdiff)")
    .option("--advance-ms <n>", "how long a test clock takes to advance", wholeNumber(0), 0)
    .action(serveFake);

  const stripe = program.command("stripe").description("check a webhook endpoint, or tidy a Stripe sandbox");
  withJson(stripe.command("check-webhooks"), "the results")
    .description("check that a Stripe webhook endpoint ends in the right state, however its events arrive")
    .argument("<url>", "where the endpoint takes webhooks", address)
    .requiredOption("--state-url <url>", "where it reports a subscription's access and receipts", address)
    .addOption(
      new Option("--after-failed-payment <policy>", "what the customer may use while an upgrade is unpaid")
        .choices(["keep-old", "grace", "suspend"])
        .default("keep-old"),
    )
    .option("--port <n>", "where the Stripe fake listens for the endpoint's own calls", portNumber, FAKE_PORT)
    .option("--secret <whsec>", "the test secret that the endpoint verifies with (default: whsec_ledgerdiff)")
    .option("--events <types...>", "the event types that it subscribes to")
    .option("--orders-max <n>", "the most orders of delivery to try for each story", wholeNumber(1, 100_000), 120)
    .option("--timeout-ms <n>", "how long one event may take", wholeNumber(1, 600_000), 5000)
    .action(checkWebhooks);

  withJson(stripe.command("cleanup"), "what was found")
    .description("remove what killed runs left in a Stripe sandbox, and nothing else")
    .option("--run <id>", "only this run's objects, however new")
    .option("--idle-minutes <n>", "spare runs that have made anything more recently", wholeNumber(0), 60)
    .option("--dry-run", "only list them")
    .option("--api-key-env <name>", "the variable that holds the sandbox's key", DEFAULT_KEY_ENV)
    .option("--base-url <url>", "Stripe's address, if not its own", address)
    .action(cleanUp);
}

async function serveFake(options: { port: number; webhookUrl?: string; secret?: string; advanceMs: number }) {
  const { createStripeFake } = await import("../../vendors/stripe/fake/fake.js");
  const { forwarder } = await import("../../vendors/stripe/fake/forward.js");
  const { listen } = await import("../../vendors/stripe/fake/listen.js");
  const { DEFAULT_SECRET } = await import("../../world/signature.js");
  const { webhookUrl, secret = DEFAULT_SECRET, advanceMs } = options;
  const signal = interruption();
  const onEvent = webhookUrl ? forwarder(webhookUrl, secret, signal, (text) => console.error(visible(text))) : () => {};
  const server = await listen(createStripeFake({ advanceMs, onEvent }).fetch, options.port);
  console.log(`A simulated Stripe is listening on ${server.baseURL}. It takes any sk_test_ key, and stores nothing.`);
  await once(signal, "abort");
  await server.close();
}

async function checkWebhooks(url: string, options: Omit<ConsumerCheck, "url"> & OutputOptions) {
  const { checkConsumer } = await import("../../vendors/stripe/consumer/check.js");
  const stories = await checkConsumer({ ...options, url });
  const verdict = stories.some(({ failure }) => failure) ? "fail" : "pass";
  const { afterFailedPayment } = options;
  await print(options, { verdict, simulated: true, afterFailedPayment, stories }, () => [
    { kind: "heading", text: `Webhooks from a simulated Stripe, with "${afterFailedPayment}" after a failed payment` },
    {
      kind: "table",
      header: ["Story", "Result", "Events", "Orders", "Schedules"],
      numbersFrom: 2,
      rows: stories.map(({ story, failure, events, orders, schedules }) => ({
        cells: [story, failure ? "fail" : "pass", `${events}`, `${orders.tried} of ${orders.possible}`, `${schedules}`],
      })),
    },
    ...stories.filter(isFirstOfItsKind).flatMap(failureBlocks),
  ]);
  process.exitCode = exitCodes[verdict];
}

/** One mistake fails most stories, and is worth reading once. */
const isFirstOfItsKind = ({ failure }: StoryResult, index: number, all: StoryResult[]) =>
  all.findIndex((other) => other.failure?.property === failure?.property) === index;

function failureBlocks({ story, failure }: StoryResult): Block[] {
  if (!failure) return [];
  const [text = "", ...events] = failure.message.split("\n");
  return [
    { kind: "heading", text: `${story}: ${failure.property}`, tone: "bad" },
    { kind: "text", text },
    ...listBlock("Events", events),
    ...listBlock("Faults", failure.faults),
    ...listBlock("Timeline", failure.timeline),
  ];
}

const sweptWords: Record<SweptRun["outcome"], string> = {
  removed: "removed",
  found: "would be removed",
  spared: "spared: it may still be running. Name it with --run",
  failed: "could not be removed. Try again",
};

async function cleanUp(options: OutputOptions & Sweep & { run?: string; baseUrl?: string }) {
  const { sweep } = await import("../../vendors/stripe/sweep.js");
  const runs = await sweep({ ...options, runId: options.run, baseURL: options.baseUrl });
  const rows = runs.map(({ runId, objects, outcome }) => ({
    cells: [runId, sweptWords[outcome], `${objects.length}`],
  }));
  await print(options, runs, () => [
    rows.length > 0
      ? { kind: "table", header: ["Run", "Outcome", "Objects"], rows, numbersFrom: 2 }
      : { kind: "text", text: `The sandbox holds nothing from ${options.run ? `run ${options.run}` : "any run"}.` },
  ]);
  if (runs.some(({ outcome }) => outcome === "failed")) process.exitCode = exitCodes.inconclusive;
}
