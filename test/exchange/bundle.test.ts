import { join } from "node:path";
import { expect, test } from "vitest";
import { packBundle } from "../../src/exchange/bundle.js";
import { readBundle } from "../../src/exchange/read-bundle.js";
import { receiveBundle } from "../../src/server/queue/receive.js";
import { agentSource, anApp, aProject, openProject, outcomeOf } from "../support/service.js";

const line = (fields) => `[{ account: "unused_time_credit", debit: 1, credit: 0, ${fields} }]`;
const replies = [
  ...["NaN", "Infinity", "1e308", "-5", "0.5", "2 ** 60", "10n", '"12"', '"abc"', "null", "undefined", "{}"].map(
    (debit) => line(`debit: ${debit}`),
  ),
  ...['"constructor"', '"__proto__"', '""', '"\\ud800"', "7"].map((account) => line(`account: ${account}`)),
  line("memo: { deep: [null] }"),
  "[]",
  "[null]",
  "null",
  '{ error: { kind: "unsupported" } }',
  `{ entries: ${line("")}, usage: { costUsd: 1e308 }, transcript: [null, { role: "x", content: 5 }] }`,
];

test("a run can be published and shown, whatever its agent replied", async () => {
  const first = `const odd = [${replies}];
  if (request.day % 2) return odd[Number.parseInt(request.id.slice(2), 16) % odd.length];`;
  const { store, config, folder, run, write } = await openProject(
    aProject({ files: { "new.mjs": agentSource({ first }) } }),
  );
  const report = await run({ cases: 300 });
  write("bundle", packBundle(store, config.comparisons.default, report.run.id));

  const service = await anApp();
  receiveBundle(service.store, service.config, readBundle(join(folder, "bundle")), { name: "ci" });
  const path = `/runs/${report.run.id}`;
  expect(outcomeOf((await service.api(`/api${path}`)).body)).toEqual(outcomeOf(report));
  for (const file of ["report.html", "mismatches.csv"]) expect((await service.api(`${path}/${file}`)).status).toBe(200);
});
