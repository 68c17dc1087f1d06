// A first run against a real provider: one model in both roles, on five cases.
const { PRESET: preset, MODEL: model, BASE_URL: baseURL, API_KEY_ENV: apiKeyEnv } = process.env;
if (!model) throw new Error("Set MODEL to the name of a model, and PRESET to its provider.");

const openai = { preset, model, baseURL, apiKeyEnv, calculator: true };

export default {
  agents: {
    cancel: { role: "cancellation", openai },
    switch: { role: "proration", openai },
  },
  comparisons: { default: { agents: ["cancel", "switch"], cases: 5, budget: { callsMax: 60 } } },
};
