import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { UsageError } from "../../src/base/usage-error.js";
import { billedFileNotes, readBilled } from "../../src/config/case-file/billed.js";
import { aCase } from "../support/cases.js";
import { folderWith } from "../support/cli.js";

const fileOf = (content) => join(folderWith({ billed: content }), "billed");

async function read(content, settings = {}) {
  const [rows, unchecked] = [[], []];
  for await (const batch of readBilled(fileOf(content), settings)) {
    rows.push(...batch.rows);
    unchecked.push(...batch.unchecked);
  }
  return { rows, unchecked, billed: rows.map((row) => row.billed) };
}

async function question(content, settings = {}) {
  const error = await read(content, settings).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  return error.message;
}

const HEADER = "subscription,customer,period_start,period_end,plan,price,effective_at,new_plan,new_price";
const UPGRADE = "sub_1,cus_1,2026-04-01,2026-05-01,basic,90.00,2026-04-20,pro,150.00";
const CANCELLATION = "sub_1,cus_1,2026-04-01,2026-05-01,basic,90.00,2026-04-20,,";
const table = (columns, ...rows) => [`${HEADER},${columns}`, ...rows, ""].join("\n");
const lines = (...rows) => table("credit,charge", ...rows);
const clean = lines(`${UPGRADE},33.00,55.00`);
const RIGHT = { credit: 3300, charge: 5500 };

describe("a row", () => {
  test("is a case with what was billed, a cancellation if it has no new plan, and may repeat an id", async () => {
    const { rows, unchecked } = await read(lines(`${UPGRADE},33.00,55.00`, `${CANCELLATION},33.00,`));
    expect(unchecked).toEqual([]);
    expect(rows).toMatchObject([
      { case: aCase({ id: "sub_1" }), role: "proration", billed: RIGHT, place: "row 2" },
      { case: { id: "sub_1", newPlan: { unitAmount: 0 } }, role: "cancellation", billed: { credit: 3300, charge: 0 } },
    ]);
  });

  test("with a zero beside no new plan's name is a cancellation, and with a free plan's name a change", async () => {
    const { rows } = await read(lines(`${CANCELLATION}0,33.00,0`, `${CANCELLATION.slice(0, -1)}free,0,33.00,0`));
    expect(rows.map(({ role }) => role)).toEqual(["cancellation", "proration"]);
  });

  test.each([
    [`${UPGRADE.replace("2026-04-20", "")},33.00,55.00`, /"effective_at" is missing. Say when/],
    [`${UPGRADE.replace("2026-04-20", "2026-05-20")},33.00,55.00`, /must be in the period/],
    [`${UPGRADE.replace("90.00", "")},33.00,55.00`, /"price" is empty.*--default plan.unitAmount=/],
    [`${UPGRADE},,55.00`, /"credit" is empty.*--default credit=0/],
    [`${UPGRADE},33.00,-`, /"charge" is empty.*--default charge=0/],
    [`${CANCELLATION},,`, /"credit" is empty/],
    [`${UPGRADE},#REF!,55.00`, /"credit" is "#REF!"/],
    [`${UPGRADE},33.005,55.00`, /not a whole number of USD's minor units/],
    [`${UPGRADE},€33.00,55.00`, /currency is USD.*--default customer.currency=/],
    [`${UPGRADE},1,033.00,55.00`, /beyond the last column/],
    [`${UPGRADE.replace("basic", '"basic')},33.00,55.00`, /quotation mark/],
    [",,,,,180.00,,,,66.00,110.00", /"period_start" is empty/],
  ])("that can't be read is unchecked, and the next is read (%#)", async (row, reason) => {
    const last = `${UPGRADE.replace("pro", '"pro"')},33.00,55.00`;
    const { rows, unchecked } = await read(lines(`${UPGRADE},33.00,55.00`, row, last));
    expect(unchecked).toMatchObject([{ place: "row 3", reason: expect.stringMatching(reason) }]);
    expect(rows).toMatchObject([
      { place: "row 2", billed: RIGHT },
      { place: "row 4", billed: RIGHT },
    ]);
  });

  test("that is labelled as a total is passed over, but a customer of that name is not", async () => {
    const named = `${UPGRADE.replace("cus_1", "Total SA")},33.00,55.00`;
    expect(await read(lines(named, "Grand total,,,,,90.00,,,,33.00,55.00"))).toMatchObject({
      billed: [RIGHT],
      unchecked: [],
    });
  });

  test("with an empty amount billed nothing, once that is stated", async () => {
    expect((await read(lines(`${UPGRADE},,55.00`), { defaults: { credit: "0" } })).billed).toEqual([
      { credit: 0, charge: 5500 },
    ]);
  });

  test("may give a net, which must agree with its lines", async () => {
    const { billed, unchecked } = await read(
      table(
        "credit,charge,net",
        ...[",,22.00", "33.00,,22.00", ",55.00,22.00", "33.00,55.00,22.00", "33.00,55.00,26.40"].map(
          (cells) => `${UPGRADE},${cells}`,
        ),
      ),
    );
    expect(billed).toEqual([{ net: 2200 }, RIGHT, RIGHT, RIGHT]);
    expect(unchecked).toMatchObject([
      { subscription: "sub_1", reason: expect.stringMatching(/not the charge less the credit.*--column net=/) },
    ]);
  });

  test("in JSON is in minor units, may leave out a line, and is unchecked if it is wrong", async () => {
    const given = [
      RIGHT,
      { net: 2200 },
      { credit: 3300 },
      { credit: null, charge: 1 },
      { net: 22.5 },
      { net: "22" },
      {},
    ];
    const { billed, unchecked } = await read(
      [...given.map((one) => JSON.stringify({ ...aCase(), ...one })), "{"].join("\n"),
    );
    expect(billed).toEqual([RIGHT, { net: 2200 }, { credit: 3300, charge: 0 }]);
    expect(unchecked.map(({ place }) => place)).toEqual(["line 4", "line 5", "line 6", "line 7", "line 8"]);
  });
});

test.each(
  Object.entries({
    "credits below zero": lines(`${UPGRADE},-33.00,55.00`),
    "an accountant's brackets": lines(`${UPGRADE},($33.00),$55.00`),
    "a minus at the end": lines(`${UPGRADE},33.00-,55.00`),
    "a typographic minus": lines(`${UPGRADE},−33.00,55.00`),
    "cents that the headers name": table("Credit (cents),Charge (cents)", `${UPGRADE},3300,5500`),
    "prices in cents beside dollars billed": clean
      .replaceAll("price", "price_cents")
      .replace("90.00", "9000")
      .replace("150.00", "15000"),
    "old and new": clean.replace(",plan,price", ",Old plan,Old price"),
    "line endings of three kinds": `${clean.replace("\n", "\r")}\r\n\n`,
  }),
)("a file with %s says the same", async (_, content) => {
  expect(await read(content)).toMatchObject({ rows: [{ case: aCase({ id: "sub_1" }), billed: RIGHT }], unchecked: [] });
});

describe("a doubt about the file is a question that names its option", () => {
  const inCents = (text) => text.replace("90.00", "9000").replace("150.00", "15000");
  const withColumn = (header, cell) => table(`credit,charge,${header}`, `${UPGRADE},33.00,55.00,${cell}`);
  const timed = (start, end) => clean.replace("2026-04-01", start).replace("2026-05-01", end);
  const april = { case: { period: aCase().period } };
  const five = Array(5).fill(inCents(`${UPGRADE},33,55`));

  test.each([
    [
      "a credit under another name",
      table("refund,charge", `${UPGRADE},33.00,55.00`),
      "--column credit=HEADER",
      { columns: { credit: "refund" } },
      { billed: RIGHT },
    ],
    [
      "a percentage that may be a fraction",
      withColumn("discount percent", "0.25"),
      "--column discount.percent=",
      { columns: { "discount.percent": "discount percent" } },
      { case: { discount: { percent: 0.25 } } },
    ],
    [
      "whole prices",
      clean.replaceAll("0.00", "0"),
      "--amounts major",
      { amounts: "major" },
      { case: { plan: { unitAmount: 9000 } } },
    ],
    [
      "whole amounts billed",
      lines(`${UPGRADE},3300,5500`),
      "--billed-amounts minor",
      { billedAmounts: "minor" },
      { billed: RIGHT },
    ],
    [
      "dollars billed beside cents",
      lines(...five).replaceAll("price", "price (cents)"),
      "--billed-amounts major",
      { billedAmounts: "major" },
      { billed: RIGHT },
    ],
    [
      "cents with decimals",
      lines(`${UPGRADE},3300.00,5500.00`),
      "--billed-amounts major or minor",
      { billedAmounts: "minor" },
      { billed: RIGHT },
    ],
    [
      "credits of both signs",
      lines(`${UPGRADE},33.00,55.00`, `${UPGRADE},-1.00,55.00`),
      "--signs positive",
      { signs: "positive" },
      { billed: { credit: -100 } },
    ],
    [
      "a charge below zero",
      lines(`${UPGRADE},33.00,-55.00`),
      "--signs negative-charges",
      { signs: "negative-charges" },
      { billed: RIGHT },
    ],
    [
      "a cancellation's net above zero",
      table("net", `${CANCELLATION},33.00`),
      "--signs negative-charges",
      { signs: "negative-charges" },
      { billed: { net: -3300 } },
    ],
    [
      "an upgrade's net below zero",
      table("net", `${UPGRADE},-22.00`),
      "--signs positive",
      { signs: "positive" },
      { billed: { net: -2200 } },
    ],
    ["day and month", timed("01/04/2026", "01/05/2026"), "--date-order day-first", { dateOrder: "day-first" }, april],
    ["a last day", timed("2026-04-01", "2026-04-30"), "--period-end inclusive", { periodEnd: "inclusive" }, april],
    [
      "a last day's midnight",
      timed("2026-04-01 00:00", "2026-04-30 00:00"),
      "--period-end inclusive",
      { periodEnd: "inclusive" },
      april,
    ],
    [
      "a last minute",
      timed("2026-04-01 00:00", "2026-04-30 23:59"),
      "--period-end inclusive",
      { periodEnd: "inclusive" },
      april,
    ],
    [
      "a last second",
      timed("2026-04-01T00:00:00Z", "2026-04-30T23:59:59.999Z"),
      "--period-end inclusive",
      { periodEnd: "inclusive" },
      april,
    ],
    [
      "a last second by day",
      timed("2026-04-01 10:11:00", "2026-05-01 10:10:59"),
      "--period-end inclusive",
      { periodEnd: "inclusive" },
      { case: { period: { end: "2026-05-01T10:11:00Z" } } },
    ],
    [
      "whose clock",
      withColumn("tz", "Asia/Tokyo").replace("04-20", "04-20 09:00"),
      "--times utc or customer",
      { times: "customer" },
      { case: { effectiveAt: "2026-04-20T00:00:00Z" } },
    ],
    [
      "a clock of several places",
      clean.replace("04-20", "04-20 08:00 CST"),
      "--default customer.timeZone=",
      { defaults: { "customer.timeZone": "Asia/Shanghai" } },
      { case: { effectiveAt: "2026-04-20T00:00:00Z" } },
    ],
    [
      "an unknown currency column",
      withColumn("billing_currency", "EUR"),
      "--column customer.currency=billing_currency",
      { columns: { "customer.currency": "billing_currency" } },
      { case: { customer: { currency: "EUR" } } },
    ],
    [
      "an unknown seats column",
      withColumn("licenses", "3"),
      "--column plan.seats=licenses",
      { columns: { "plan.seats": "licenses" } },
      { case: { plan: { seats: 3 } } },
    ],
    [
      "a discount",
      withColumn("Discount", "10"),
      "--column discount.percent=Discount",
      { columns: { "discount.percent": "Discount" } },
      { case: { discount: { percent: 10 } } },
    ],
    [
      "the end of a trial",
      withColumn("Trial end", "2026-04-25"),
      "--column trialEndsAt='Trial end'",
      { columns: { trialEndsAt: "Trial end" } },
      { case: { trialEndsAt: "2026-04-25T00:00:00Z" } },
    ],
    [
      "a coupon's name",
      withColumn("Coupon", "SPRING"),
      "--column discount.percent=.",
      { columns: { "discount.percent": null } },
      { billed: RIGHT },
    ],
    [
      "an amount beside seats",
      withColumn("seats", "3").replace(",price", ",amount"),
      "--column plan.seats=.",
      { columns: { "plan.seats": null } },
      { case: { plan: { unitAmount: 9000, seats: 1 } } },
    ],
    [
      "an unknown new plan",
      clean.replace("new_plan,new_price", "to,to_fee"),
      "--column newPlan.unitAmount=HEADER",
      { columns: { "newPlan.unitAmount": "to_fee" } },
      { role: "proration" },
    ],
    [
      "an unknown date",
      clean.replace("effective_at", "when"),
      "--column effectiveAt=HEADER",
      { columns: { effectiveAt: "when" } },
      { case: { day: 20 } },
    ],
    [
      "an unknown net",
      table("delta", `${UPGRADE},22.00`),
      "--column credit=HEADER",
      { columns: { net: "delta" } },
      { billed: { net: 2200 } },
    ],
  ])("%s", async (_, content, option, settings, expected) => {
    expect(await question(content)).toContain(option);
    const { rows, unchecked } = await read(content, settings);
    expect(unchecked).toEqual([]);
    expect(rows.at(-1)).toMatchObject(expected);
  });

  test("even where only a late row raises it", async () => {
    const rows = [...Array(5000).fill(`${UPGRADE},33.00,55.00`), `${UPGRADE},-33.00,55.00`];
    expect(await question(lines(...rows))).toMatch(/row 5002: column "credit" has the other sign/);
  });
});

test("a file that has no rows, or doesn't say what was billed, is refused", async () => {
  expect(await question(lines())).toMatch(/has no rows/);
  expect(await question(JSON.stringify(aCase()))).toMatch(/doesn't say what was billed/);
  expect(await question('{"net": 1,}')).toMatch(/line 1: .*trailing commas/);
});

test("the list of invoices from Stripe's dashboard is refused, with the export that works", async () => {
  const content =
    "id,Amount Due,Date (UTC),Period Start (UTC),Period End (UTC),Subscription,Subtotal,Tax,Total,Status\n" +
    "in_1,22.00,2026-04-20 00:00,2026-04-01 00:00,2026-05-01 00:00,sub_1,22.00,,22.00,paid\n";
  expect(await question(content)).toMatch(/Stripe's dashboard.*"stripe invoices list"/);
});

test("the notes name the audit's own options", async () => {
  const notes = await billedFileNotes(fileOf(table("credit,charge,owner")), {});
  expect(notes.join("\n")).toMatch(/"owner". Map one with --column.*\n.*currency is USD.*--default/);
});
