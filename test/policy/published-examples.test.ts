import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { completeCase } from "../../src/cases/case.js";
import { requestFor } from "../../src/cases/request.js";
import { defaultPolicy } from "../../src/policy/dimensions.js";
import { amountsUnder } from "../../src/policy/model.js";
import { presets } from "../../src/policy/presets.js";

const words = (text) => text.split(" ").filter(Boolean);
const pairs = (list) => Object.fromEntries(list.map((pair) => pair.split("=")));
const instant = (text) => `${text}${text.includes("T") ? "" : "T00:00:00"}Z`;
const optional = (text, read) => (text === undefined ? undefined : read(text));
const discount = (text) => (text.endsWith("%") ? { percent: Number.parseFloat(text) } : { amount: Number(text) });

function plan(text) {
  const [unitAmount, seats = 1] = text.split("x").map(Number);
  return { id: text, unitAmount, seats };
}

function readExamples() {
  const examples = [];
  let source = "";
  for (const line of readFileSync(new URL("published-examples.txt", import.meta.url), "utf8").split("\n")) {
    if (line.startsWith("# ")) source = line.slice(2);
    else if (line && !line.startsWith("//")) examples.push({ source, ...readExample(line) });
  }
  return examples;
}

function readExample(line) {
  const [[name], dates, [from, to], other, [preset, ...changes], said] = line.split("|").map(words);
  const [start, end, effectiveAt] = dates.map(instant);
  const facts = pairs(other);
  const role = to === "cancel" ? "cancellation" : "proration";
  const subject = completeCase({
    id: name,
    customer: { id: "cus_1", currency: facts.currency ?? "USD", timeZone: facts.zone ?? "UTC" },
    period: { start, end, interval: Date.parse(end) - Date.parse(start) > 32 * 86_400_000 ? "year" : "month" },
    plan: plan(from),
    history: (facts.earlier?.split(",") ?? [])
      .map((held) => held.split("@"))
      .map(([held, until]) => ({ plan: plan(held), until: instant(until) })),
    effectiveAt,
    newPlan: { ...plan(to === "cancel" ? "0" : to), interval: facts.newInterval },
    discount: optional(facts.off, discount),
    tax: optional(facts.tax, (percent) => ({ percent: Number(percent), inclusive: false })),
    priorCredit: optional(facts.prior, Number),
    billedUnitAmount: optional(facts.billed, Number),
  });
  return {
    name,
    role,
    subject,
    newDiscount: optional(facts.newOff, discount),
    policy: { ...(preset === "default" ? defaultPolicy : presets[preset].policy[role]), ...pairs(changes) },
    expected: Object.fromEntries(Object.entries(pairs(said)).map(([figure, amount]) => [figure, Number(amount)])),
  };
}

const examples = readExamples();

test("the table holds 92 examples", () => {
  expect(new Set(examples.map(({ name }) => name)).size).toBe(92);
});

const named = examples.map((example) => [example.name, example.source, example]);

test.each(named)("%s reproduces, from %s", (_name, _source, { role, subject, newDiscount, policy, expected }) => {
  const { credit } = amountsUnder(policy, requestFor(role, subject));
  // A case has one discount, so the charge comes from a second case that has the new plan's.
  const { charge } = amountsUnder(policy, requestFor(role, { ...subject, discount: newDiscount }));
  const creditTax = -amountsUnder({ ...policy, timing: "now" }, requestFor("cancellation", subject)).tax;
  expect({ credit, charge, net: charge - credit, creditTax, creditWithTax: credit + creditTax }).toMatchObject(
    expected,
  );
});
