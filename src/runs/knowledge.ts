import type { Standard } from "../checks/lens.js";
import type { Comparison } from "../config/config.js";
import { readPolicyFile } from "../config/policy-file.js";
import type { Knowledge } from "../rulings/knowledge.js";
import { mergeRulings, type Rulebook, rulebookFor } from "../rulings/rulebook.js";
import type { Store } from "../store/database.js";
import { listFindings } from "../store/findings.js";
import { approvedRulings } from "../store/rulings.js";
import type { RunPlan, RunRequest } from "../store/run-plan.js";

type Sources = Pick<RunRequest, "rulings" | "authority">;

/** The rulings and findings that a run of this comparison starts from. */
export function knowledgeOf(store: Store, comparison: Comparison, request: Sources = {}): Knowledge {
  if (request.authority) return request.authority;
  const filed = comparison.policyFile ? readPolicyFile(comparison.policyFile) : [];
  return {
    rulings: mergeRulings(approvedRulings(store), filed, request.rulings ?? []),
    policy: comparison.policy,
    findings: listFindings(store, comparison.name),
  };
}

export function rulebookOf(store: Store, comparison: Comparison, request?: Sources): Rulebook & Knowledge {
  const knowledge = knowledgeOf(store, comparison, request);
  return { ...knowledge, ...rulebookFor(comparison.name, knowledge.rulings, knowledge.policy) };
}

/** The rulebook for looking at a stored run again. It includes rulings that only that run was given, as by --policy. */
export function rulebookAfter(store: Store, comparison: Comparison, plan: RunPlan | undefined): Rulebook & Knowledge {
  return rulebookOf(store, comparison, { rulings: plan?.authority?.rulings ?? plan?.rulings });
}

export function standardOf(
  plan: Pick<RunPlan, "agents" | "settings">,
  comparison: Comparison,
  { ruled }: Rulebook,
): Standard {
  const { ignoreFields, compare } = comparison;
  return { agents: plan.agents, settings: plan.settings, ruled, ignoreFields, compare };
}
