import { resolveConfig } from "../../src/config/load.js";
import { defaultPolicy } from "../../src/policy/dimensions.js";
import { amountsUnder } from "../../src/policy/model.js";
import { entriesUnder } from "../../src/policy/post.js";
import { createRun } from "../../src/runs/create-run.js";
import { executeRun } from "../../src/runs/execute.js";
import { openStore } from "../../src/store/database.js";

/** An agent that follows the default policy with these changes. */
export const following =
  (changes = {}) =>
  (request) =>
    entriesUnder({ ...defaultPolicy, ...changes }, request);

/** The same as two amounts, and as one. */
export const linesOf =
  (changes = {}) =>
  (request) => {
    const { credit, charge } = amountsUnder({ ...defaultPolicy, ...changes }, request);
    return { credit, charge };
  };
export const netOf =
  (changes = {}, least = Number.NEGATIVE_INFINITY) =>
  (request) => {
    const { credit, charge } = linesOf(changes)(request);
    return { net: Math.max(least, charge - credit) };
  };

/** An agent that is `wrong` on the cases that meet `when`, and otherwise follows the default policy with these changes. */
export const except =
  (when, wrong, changes = {}) =>
  (request) =>
    when(request) ? wrong(request) : following(changes)(request);

/** The agent's entries with the credit moved by some minor units, and still in balance. */
export const creditOff =
  (units, changes = {}) =>
  (request) => [
    ...following(changes)(request),
    { account: "unused_time_credit", debit: units, credit: 0 },
    { account: "customer_balance", debit: 0, credit: units },
  ];

/** `cancel` and `switch` on one database. Assign to `agents` to change their code between runs. */
export function project(cancel, change, settings = {}) {
  const { cancelWith, switchWith, ...top } = settings;
  const agents = { cancel, switch: change };
  const config = resolveConfig(
    {
      agents: {
        cancel: {
          role: "cancellation",
          function: (request, context) => agents.cancel(request, context),
          ...cancelWith,
        },
        switch: { role: "proration", function: (request, context) => agents.switch(request, context), ...switchWith },
      },
      ...top,
    },
    process.cwd(),
  );
  const store = openStore(":memory:");
  const run = (request = {}, options = {}) =>
    executeRun(store, config, createRun(store, config, { cases: 300, seed: 1, ...request }), options);
  return { agents, config, store, run };
}

/** Each finding as "kind what agent status", sorted. */
export const summary = (report) =>
  report.findings
    .map(({ kind, dimension, property, trigger, agent, status }) =>
      [kind, dimension ?? property ?? trigger, agent, status].filter(Boolean).join(" "),
    )
    .sort();
