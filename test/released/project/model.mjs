import agent from "./agent.mjs";

export default function model({ calls }) {
  const [looked, posted] = calls;
  if (!looked) return [{ name: "get_subscription" }];
  if (posted) return "The entries are posted.";
  const entries = agent(looked.result, {}).filter(({ debit, credit }) => debit + credit > 0);
  return [{ name: "post_entries", arguments: { idempotencyKey: looked.result.id, entries } }];
}
