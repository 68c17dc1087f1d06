import { UsageError } from "../base/usage-error.js";
import { anonymous } from "../cases/anonymous.js";
import { caseAt } from "../cases/generate.js";
import type { Config } from "../config/config.js";
import { describe, findingId } from "../diagnosis/describe.js";
import { exampleOf, placesFor } from "../diagnosis/example.js";
import { fitAgents } from "../diagnosis/fit-agents.js";
import { brokenHolds, heldCases } from "../diagnosis/held-cases.js";
import { recheck } from "../diagnosis/recheck.js";
import { knownTriggers } from "../diagnosis/regression.js";
import { PROBE_SEED } from "../policy/probes.js";
import { givenTo, mayReplay } from "../rulings/anonymous.js";
import type { Store } from "../store/database.js";
import { requireRun } from "../store/runs.js";
import type { Recorded } from "../world/observation.js";
import { chooseComparison, profileOf } from "./create-run.js";
import { inquire } from "./inquire.js";
import { knownAfter, standardOf } from "./knowledge.js";
import type { Replay, ReplayTarget } from "./library-types.js";
import { assertNotRetired, locateFinding } from "./standing.js";
import { storedCase } from "./stored-cases.js";

/** Naming a cause takes the agents' policies as they are today, so they are first asked a few other cases. */
const FITTING_CASES = { free: 96, paid: 0 };

/** Asks today's agents a stored case again. Nothing is stored. */
export async function replay(
  store: Store,
  config: Config,
  target: ReplayTarget,
  { signal, evenRetired }: { signal?: AbortSignal; evenRetired?: boolean } = {},
): Promise<Replay> {
  const located = "findingId" in target ? locateFinding({ store, config }, target.findingId) : undefined;
  if (located && !evenRetired) assertNotRetired(located.finding, "replay");
  const run = "runId" in target ? requireRun(store, target.runId) : located?.run;
  const scenarios =
    "findingId" in target
      ? (located?.scenarios ?? [])
      : [givenTo(storedCase(store, target.runId, target), run?.plan.agents ?? [])];
  const comparison = chooseComparison(config, run?.comparison ?? located?.finding.comparison);
  const settings = run?.plan.casesFile ? run.plan.settings : comparison.settings;
  const plan = { agents: comparison.agents.map(profileOf), settings };
  const isPinned = located?.finding.property === "pinned-case";
  if (!isPinned && !scenarios.every((one) => mayReplay(one, plan.agents))) {
    throw new UsageError(
      "The case has metadata, so it is replayed only to the agents that first got it. Run its cases file again.",
    );
  }
  const known = knownAfter(store, comparison, run?.plan);
  const names = plan.agents.map(({ name }) => name);

  return inquire(comparison, standardOf(plan, comparison, known), signal, async (inquiry) => {
    const replayed = await inquiry.ask(scenarios, {
      purpose: "regression",
      trials: located?.finding.kind === "unstable" ? 8 : 1,
    });
    inquiry.evidence = replayed;
    const others = Array.from({ length: FITTING_CASES[inquiry.isPaid() ? "paid" : "free"] }, (_, index) => ({
      case: caseAt(plan.settings, PROBE_SEED + 2, index),
    }));
    inquiry.evidence = [...(await inquiry.ask(others, { purpose: "cases" })), ...replayed];
    await fitAgents(inquiry, []);
    inquiry.learn({ triggers: knownTriggers(plan, known) });

    const finding = located && { ...located.finding, agents: names };
    const held = heldCases(known.live);
    const hitsOn = (recorded: Recorded) => [
      ...inquiry.judge.judge(recorded).hits,
      ...brokenHolds(
        inquiry,
        held.flatMap((one) =>
          [recorded.case.id, anonymous(recorded.case).id].includes(one.scenario.case.id) ? { ...one, recorded } : [],
        ),
      ).flatMap(({ hit }) => hit ?? []),
    ];
    const ownHit = (recorded: Recorded) =>
      hitsOn(recorded).find(({ cause }) => findingId(comparison.name, names, cause) === finding?.id);
    const isWrong = (recorded: Recorded) =>
      finding
        ? ownHit(recorded) !== undefined || recheck(inquiry, finding, [recorded]).result !== "passed"
        : inquiry.judge.judge(recorded).outcome === "mismatched" ||
          hitsOn(recorded).some(({ cause }) => cause.kind === "pin");
    const isAnswered = (recorded: Recorded) =>
      recorded.observations.flat().every(({ outcome }) => outcome === "answered" || outcome === "fault");

    const recorded = replayed.find((one) => isAnswered(one) && isWrong(one)) ?? replayed[0];
    if (!recorded) throw new UsageError("The case could not be asked again. If the comparison has a budget, raise it.");
    const { lens, own } = inquiry;
    const cause = ownHit(recorded)?.cause;
    const example = exampleOf(lens, recorded, cause && placesFor(lens, cause));
    const causes = hitsOn(recorded).map((hit) => {
      const trigger = hit.cause.kind === "unexplained" ? hit.cause.conditions : [];
      const { title, detail } = describe(hit.cause, { lens, own, example, hit, trigger, rate: undefined });
      return { id: findingId(comparison.name, names, hit.cause), title, detail };
    });
    const stands = isAnswered(recorded) && isWrong(recorded) ? true : replayed.every(isAnswered) ? false : undefined;
    return { comparison: comparison.name, example, stands, causes };
  });
}
