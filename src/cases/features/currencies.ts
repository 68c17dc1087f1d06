import { currencyDecimals } from "../../billing/money.js";
import type { CoreCase, Lists } from "../core.js";
import { equal, flag } from "./condition.js";
import { type CaseFeature, simplerThan } from "./define.js";

/** What is drawn for each class of currency. */
export const CURRENCIES = {
  home: ["USD"],
  twoDecimals: ["EUR", "EUR", "GBP", "INR", "TWD", "CHF"],
  noDecimals: ["JPY", "JPY", "KRW", "CLP", "VND"],
  threeDecimals: ["KWD", "BHD", "TND"],
};

type Priced = Pick<CoreCase, "customer" | "currencyDecimals">;

const isIn = (c: Priced) => c.customer.currency !== "USD";

function remove<C extends Priced>(source: C, lists: Lists): C[] {
  const usual = ["USD", ["JPY", "EUR", "EUR", "KWD"][source.currencyDecimals] ?? "EUR"];
  return simplerThan(source.customer.currency, lists.currencies?.slice(0, 1) ?? usual).map((code) => ({
    ...source,
    customer: { ...source.customer, currency: code },
    currencyDecimals: currencyDecimals(code),
  }));
}

export const currencies: CaseFeature = {
  label: "currencies",
  onByDefault: true,
  isIn,
  whenOff: (edges) => Object.assign(edges, { currency: "home" }),
  remove,
  overLives: { isIn, remove },
  conditions: {
    decimals: equal(
      (value) => `the currency has ${value || "no"} decimal places`,
      (c) => c.currencyDecimals,
    ),
    notTwoDecimals: flag("the currency does not have two decimal places", (c) => c.currencyDecimals !== 2),
    foreign: flag("the currency is not USD", (c) => c.customer.currency !== "USD"),
    currency: equal(
      (value) => `the currency is ${value}`,
      (c) => c.customer.currency,
    ),
    // A table of currencies often lacks some of those with the same unusual number of decimals.
    currencyAmong: {
      holds: (c, _, codes) => String(codes).split(" or ").includes(c.customer.currency),
      text: (codes) => `the currency is ${codes}`,
      values: () => [],
      valuesAmong(cases) {
        const codes = [...new Set(cases.map((c) => c.customer.currency))].sort();
        const areAlike = cases.every(
          (c) => c.currencyDecimals !== 2 && c.currencyDecimals === cases[0]?.currencyDecimals,
        );
        return areAlike && codes.length > 1 ? [codes.join(" or ")] : [];
      },
    },
  },
};
