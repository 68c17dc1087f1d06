// node test/bench/stripe.bench.mjs [scale]. The baseline for each figure is `apply` mode on the same cases.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripeSettings } from "../../build/adapters/stripe-settings.js";
import { defaultFeatures } from "../../build/cases/features/index.js";
import { caseAt } from "../../build/cases/generate.js";
import { requestFor } from "../../build/cases/request.js";
import { openStripeAgent } from "../../build/vendors/stripe/agent.js";
import { createStripeFake } from "../../build/vendors/stripe/fake/fake.js";
import { listen } from "../../build/vendors/stripe/fake/listen.js";
import { cli, scratchFolder, timed } from "./support.mjs";

const scale = Number(process.argv[2] ?? 1);
const anyCase = { features: defaultFeatures };
const ownPrices = { features: [], prices: [900, 2900, 9900], intervals: ["month"] };

async function answerAll(settings, cases, count) {
  const spec = { name: "stripe", connection: { kind: "stripe", settings: stripeSettings.parse(settings) } };
  const agent = await openStripeAgent(spec, { runId: "bench", signal: new AbortController().signal });
  for (let from = 0; from < count; from += agent.inFlightMax) {
    const indexes = Array.from({ length: Math.min(agent.inFlightMax, count - from) }, (_, index) => from + index);
    await agent.run(indexes.map((index) => ({ request: requestFor("proration", caseAt(cases, 1, index)) })));
  }
  await agent.close();
}

const speeds = [];
for (const cases of [200, 5000].map((count) => Math.ceil(count * scale))) {
  for (const mode of ["apply", "preview"]) {
    const cwd = scratchFolder();
    const agent = { role: "proration", stripe: { simulated: true, mode } };
    const agents = { stripe: agent, published: { role: "proration", preset: "stripe" } };
    const comparisons = { default: { agents: Object.keys(agents), compare: "net" } };
    writeFileSync(join(cwd, "ledgerdiff.config.json"), JSON.stringify({ agents, comparisons }));
    const { seconds, stdout } = await timed([cli, "run", "--json", `--cases=${cases}`, "--seed=1"], {
      cwd,
      exits: [0, 1],
    });
    const { matched, skipped } = JSON.parse(stdout).totals;
    speeds.push({ cases, mode, "cases a second": Math.round(cases / seconds), matched, skipped });
  }
}
console.log("A whole run of the simulated agent beside Stripe's published rules");
console.table(speeds);

const costs = [];
for (const [name, cases] of Object.entries({ "generated prices": anyCase, "three monthly prices": ownPrices })) {
  for (const mode of ["apply", "preview"]) {
    const count = Math.ceil(200 * scale);
    const fake = createStripeFake();
    const paths = [];
    const server = await listen((request) => paths.push(request.url) && fake.fetch(request));
    await answerAll({ simulated: true, baseURL: server.baseURL, mode }, cases, count);
    await server.close();
    const advances = paths.filter((path) => path.endsWith("/advance")).length;
    costs.push({ cases: `${count}, ${name}`, mode, "requests a case": +(paths.length / count).toFixed(1), advances });
  }
}
console.log("What a sandbox would be sent, with cleaning up, counted at the fake (one poll for each advance)");
console.table(costs);
