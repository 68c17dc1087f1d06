import fc from "fast-check";
import { expect, test } from "vitest";
import { formatPolicyFile, readPolicyFile } from "../../src/config/policy-file.js";
import { approvedRulings, listRulings } from "../../src/store/rulings.js";
import { anApp, aProject } from "../support/service.js";
import { sampling } from "./sampling.js";

const oddTexts = [
  ...["", " ", "0", "-1", "1.5", "1e400", "9".repeat(15), "9".repeat(400), "%", "\u0000", "\ud800", "'\"><b id=x>"],
  ...["constructor", "__proto__", "toString", "undetermined", "5:", ":", "2026-02-30", "+275760-09-13", "99999999d"],
  "x".repeat(3000),
];
const anyText = fc.oneof(fc.constantFrom(...oddTexts), fc.string({ unit: "binary" }));
const anyValue = fc.oneof(anyText, fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(0, -1, 0.5, 2 ** 53 - 1, 1e308));

/** Good input with one or two of its fields spoilt or left out, since wholly random input stops at the first check. */
function spoilt(good, value) {
  const change = fc.tuple(fc.constantFrom(...Object.keys(good)), fc.option(value, { nil: undefined }));
  return fc
    .array(change, { minLength: 1, maxLength: 2 })
    .map((changes) => JSON.parse(JSON.stringify({ ...good, ...Object.fromEntries(changes) })));
}

async function aRunApp() {
  const service = await anApp(aProject({ service: { limits: { queueMax: 100_000 } } }));
  const { run, findings } = await service.run();
  const findingId = findings[0].id;

  /** A result, or a refusal in words. Whatever was sent, the reply holds it only as text. */
  async function expectAnswer(path, body, headers) {
    const reply = await service.api(path, body, headers);
    const text = reply.body.detail ?? (typeof reply.body === "string" ? reply.body : "");
    expect(reply.status, path).toBeLessThan(500);
    if (reply.status >= 400) expect(text, path).toMatch(/\w+ \w+/);
    if (typeof reply.body === "string")
      expect(text.match(/<b id=x>|\bNaN\b|\[object|\[native code/)?.[0], path).toBeUndefined();
  }

  /** Whatever was saved, the pages still open and the log can be exported and read back. */
  async function expectWhole() {
    for (const path of ["/", "/runs", "/specification", `/findings/${findingId}`]) await expectAnswer(path);
    const rulings = approvedRulings(service.store);
    service.write("policy.json", formatPolicyFile(rulings));
    expect(readPolicyFile(`${service.folder}/policy.json`)).toHaveLength(rulings.length);
  }

  /** One ruling would have the next refused as a conflict, before its own fields had been looked at. */
  const forget = () => void service.store.$client.exec("delete from rulings");
  const holdsFor = (inputs, check) => fc.assert(fc.asyncProperty(inputs, check).afterEach(forget), sampling(100));
  const saved = (request) => request.then(() => (listRulings(service.store).length > 0 ? expectWhole() : undefined));
  return { ...service, runId: run.id, findingId, expectAnswer, saved, holdsFor };
}

test("any address and query string gets a result or a clear refusal", async () => {
  const { app, runId, findingId, expectAnswer, holdsFor } = await aRunApp();
  const paths = app.routes.filter(({ method, path }) => method === "GET" && !/\*|assets/.test(path)).map((r) => r.path);
  const names = [
    ...["limit", "cursor", "comparison", "status", "verdict", "commit", "branch", "pullRequest", "kind", "agent"],
    ...["text", "q", "findingId", "currency", "cycleDays", "day", "gapMin", "state", "waitSeconds"],
    ...["before", "after", "saved", "next"],
  ];
  const address = (path, odd) =>
    path.replace(/(\w+)\/:\w+(\{.*?\})?/g, (_, list) => {
      const good = { runs: runId, findings: findingId, cases: "1" }[list];
      return `${list}/${odd[list] === undefined ? good : encodeURIComponent(odd[list].toWellFormed())}`;
    });
  const oddId = fc.dictionary(fc.constantFrom("runs", "findings", "cases"), anyText, { maxKeys: 1 });
  const query = fc.tuple(fc.constantFrom(...names), anyText).map((pair) => new URLSearchParams([pair]));
  for (const path of new Set(paths)) await expectAnswer(address(path, {}));
  await holdsFor(fc.tuple(fc.constantFrom(...paths), oddId, query), async ([path, odd, search]) => {
    await expectAnswer(address(path, odd));
    await expectAnswer(`${address(path, {})}?${search}`);
  });
});

test("any body starts a run or gets a clear refusal", async () => {
  const { expectAnswer, holdsFor } = await aRunApp();
  const good = { comparison: "default", cases: 10, seed: 1, commit: "abc", branch: "main", urls: {} };
  const bodies = [good, { ...good, pullRequest: 1 }].map((body) => spoilt(body, anyValue));
  const key = fc.stringMatching(/^[!-~]{0,300}$/);
  await holdsFor(fc.tuple(fc.oneof(...bodies, fc.json(), anyText), key), async ([body, key]) => {
    await expectAnswer("/api/runs", body, { "Idempotency-Key": key });
    await expectAnswer("/runs");
  });
});

test("any body makes a ruling that can be shown and exported, or gets a clear refusal", async () => {
  const { findingId, expectAnswer, saved, holdsFor } = await aRunApp();
  const common = { findingId, reason: "Terms.", comparison: "default", supersedes: [] };
  const bodies = [
    { kind: "decision", ...common, value: "used" },
    { kind: "decision", ...common, agent: "old", dimension: "effectiveDay" },
    { kind: "decision", ...common, values: { cancellation: "used" } },
    { kind: "acceptance", ...common, until: "2099-01-01", ceiling: { rate: 1 } },
    { kind: "pin", ...common, agent: "old" },
    { kind: "withdrawal", reason: "Terms.", supersedes: ["r_1"] },
  ];
  const nested = fc.dictionary(fc.constantFrom("rate", "amount", "share", "cancellation", "proration"), anyValue);
  const value = fc.oneof(anyValue, nested, fc.array(anyText, { maxLength: 2 }));
  await holdsFor(fc.oneof(...bodies.map((body) => spoilt(body, value))), (body) =>
    saved(expectAnswer("/api/rulings", body)),
  );
});

test("any form is saved, or gets a page that says why not", async () => {
  const { findingId, expectAnswer, saved, holdsFor } = await aRunApp();
  const rulings = `/findings/${findingId}/rulings`;
  const reason = "Terms.";
  const forms = [
    ["/runs", { comparison: "default", cases: "10", seed: "1" }],
    ["/sign-in", { token: "ldt_x", next: "/" }],
    ["/rulings/r_1/review", { verdict: "approve" }],
    ["/rulings/r_1/withdraw", { reason }],
    [rulings, { choice: "value:used", comparison: "default", reason }],
    [rulings, { choice: "other", other: "used", reason }],
    [rulings, { choice: "roles", cancellation: "used", proration: "unused", reason }],
    [rulings, { choice: "pin:old", reason }],
    [rulings, { choice: "accept", until: "2099-01-01", percent: "100", reason }],
  ];
  const value = fc.oneof(
    anyText,
    fc.tuple(fc.constantFrom("value", "pin"), anyText).map((parts) => parts.join(":")),
  );
  await holdsFor(
    fc.oneof(...forms.map(([path, good]) => fc.tuple(fc.constant(path), spoilt(good, value)))),
    ([path, fields]) => saved(expectAnswer(path, String(new URLSearchParams(fields)))),
  );
});

test("any credentials are admitted or refused", async () => {
  const { expectAnswer, holdsFor } = await aRunApp();
  const name = fc.constantFrom("Authorization", "Cookie", "Origin", "Sec-Fetch-Site");
  const start = fc.constantFrom("", "Bearer ", "ledgerdiff_session=", "https:");
  await holdsFor(fc.tuple(name, start, fc.stringMatching(/^[ -~]*$/)), ([name, start, rest]) =>
    expectAnswer("/sign-out", "", { [name]: start + rest }),
  );
});
