import { expect, test } from "vitest";
import { folderWith, ledgerdiff } from "../support/cli.js";
import { aYearOfInvoices, inOneFile, OLDER_VERSION } from "../vendors/stripe/invoices/year.js";

const year = await aYearOfInvoices();

test.each([
  ["today's", undefined],
  ["the older", OLDER_VERSION],
])("a year of the Stripe fake's invoices, in %s shape, audits clean under the stripe preset", async (_, version) => {
  const { invoices, ...others } = await year.exported(version);
  const folder = folderWith({
    "invoices.json": inOneFile({ invoices }),
    "others.json": inOneFile(others),
    "ruled.json": { agents: { vendor: { role: "proration", preset: "stripe" } }, policy: "stripe" },
  });
  for (const options of [[], ["--config", "ruled.json"]]) {
    const { code, json, stderr } = await ledgerdiff(
      folder,
      "audit",
      "invoices.json",
      "others.json",
      "--json",
      ...options,
    );
    expect([code, json?.findings], stderr).toEqual([0, []]);
    expect(json.audit).toMatchObject({ rows: year.changes.length, departing: 0, unchecked: { count: 0 } });
  }
});

test("one line of that year that is a cent off is found, with its subscription", async () => {
  const lists = await year.exported();
  const line = lists.invoices[0].data
    .flatMap(({ lines }) => lines.data)
    .find(({ description }) => description.startsWith("Remaining time"));
  line.amount++;
  const { code, json } = await ledgerdiff(
    folderWith({ "stripe.json": inOneFile(lists) }),
    "audit",
    "stripe.json",
    "--json",
  );
  expect([code, json.audit.departing]).toEqual([1, 1]);
  const [{ id, billed, due }] = json.audit.subscriptions.largest;
  expect([id, billed - due]).toEqual([line.subscription, 1]);
});
