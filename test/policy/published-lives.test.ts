import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { defaultPolicy } from "../../src/policy/dimensions.js";
import { givenOver } from "../../src/policy/life/given.js";
import { presets } from "../../src/policy/presets.js";

const words = (text) => text.split(" ").filter(Boolean);
const cells = (line) => line.split("|").map(words);
const pairs = (list) => Object.fromEntries(list.map((pair) => pair.split("=")));
const instant = (text) => `${text}${text.includes("T") ? "" : "T00:00:00"}Z`;

function readTier(text) {
  const [upTo, unitAmount, flatAmount] = text.split(/[@+]/).map(Number);
  return { upTo: upTo || null, unitAmount, flatAmount };
}

function readItem(text) {
  const [id, price, seats = 1] = text.split(/[=/]/);
  const [mode, tiers] = price.split(":");
  return {
    id,
    ...(tiers ? { tiers: { mode, steps: tiers.split(",").map(readTier) } } : { unitAmount: Number(price) }),
    ...(seats === "used" ? { metered: true } : { seats: Number(seats) }),
  };
}

function readStep(line) {
  const [[at, operation], items = [], other = []] = cells(line);
  const { percent, amount, periods, quantity, trialEndsAt, ...rest } = pairs(other);
  const off = percent ? { percent: Number(percent) } : amount && { amount: Number(amount) };
  return {
    at: instant(at),
    operation,
    items: items.map(readItem),
    discount: off && { ...off, periods: periods && Number(periods) },
    trialEndsAt: trialEndsAt && instant(trialEndsAt),
    quantity: Number(quantity),
    ...rest,
  };
}

function readLife(block) {
  const [, head, ...lines] = block.trim().split("\n");
  const [[name], [preset, ...changes], [until], [currency, timeZone] = ["USD", "UTC"]] = cells(head);
  const billed = cells(lines.pop().replace("=", "")).filter((cell) => cell.length > 0);
  const customer = { id: "cus_1", currency, timeZone };
  return {
    name,
    policy: { ...(presets[preset]?.policy.subscription ?? defaultPolicy), ...pairs(changes) },
    life: { id: name, customer, currencyDecimals: 2, steps: lines.map(readStep), until: instant(until) },
    nets: billed.map(([at, net]) => [instant(at), Number(net)]),
  };
}

const [, ...blocks] = readFileSync(new URL("published-lives.txt", import.meta.url), "utf8").split("\n\n");

test.each(blocks.map(readLife))("the model bills $name as its source does", ({ policy, life, nets }) => {
  const billed = givenOver(policy, life, "net").invoices.map(({ at, amounts }) => [at, amounts.net]);
  expect(billed.filter(([, net]) => net !== 0)).toEqual(nets);
});
