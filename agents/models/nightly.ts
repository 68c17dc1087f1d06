/** The prices are as invented as the models: they are here so that the table has costs to show. */
const models = {
  steady: { calculator: true, price: { input: 3, output: 15 } },
  hasty: { api: "responses", price: { input: 0.4, output: 1.6 } },
  muddled: { price: { input: 0.1, output: 0.4 } },
} as const;

/** Each simulated model in both roles. Paths are relative to the root of the repository. */
export const nightlyAgents = Object.fromEntries(
  Object.entries(models).flatMap(([model, settings]) => {
    const openai = { model, simulated: "./agents/models/simulated.ts", ...settings };
    return [
      [`${model}-cancel`, { role: "cancellation" as "cancellation" | "proration", openai }],
      [`${model}-switch`, { role: "proration" as const, openai }],
    ];
  }),
);

export const nightlyComparison = {
  agents: Object.keys(nightlyAgents),
  cases: 50,
  trials: 3,
  seed: "date",
  budget: { costUsdMax: 10 },
  // What the bundled prompts ask for, so that each model is also judged alone.
  policy: {
    timeUnit: "day",
    effectiveDay: "used",
    divisor: "actual",
    rounding: "half-up",
    roundAt: "line",
    creditBasis: "paid",
  },
} as const;
