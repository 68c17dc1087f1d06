import type { OperationRole, Role } from "../../../cases/request.js";
import type { AgentReport } from "../../../checks/report.js";
import type { Config } from "../../../config/config.js";
import { type Dimension, dimensionNames, dimensions, isOfLives, ruledFor } from "../../../policy/dimensions.js";
import { AgentName, RunAgents, Simulated } from "../../../report/html/agent-name.js";
import { Notice } from "../../../report/html/parts.js";
import { Conformance } from "../../../report/html/run/policies.js";
import { describeValues, type LogEntry, whatItSays } from "../../../report/ruling-view.js";
import { areOfLives } from "../../../report/run-view.js";
import { listed } from "../../../report/wording.js";
import { needsReview } from "../../../rulings/rulebook.js";
import type { latestAgents } from "../../../store/browse.js";
import { findingRows } from "../../../store/findings.js";
import { REASON_LENGTH_MAX } from "../../rulings.js";
import type { Services } from "../../services.js";
import { Field, Submit } from "../controls.js";
import { paths } from "../paths.js";
import { Provenance } from "./history.js";
import { whatItIsAbout } from "./log.js";

type Values = Partial<Record<OperationRole, string>>;

/** A comparison's latest run on the main branch. */
export type Latest = NonNullable<ReturnType<typeof latestAgents>>;

function binds(role: Role, dimension: Dimension, { cancellation, proration }: Values): boolean {
  const ruled = { cancellation: { [dimension]: cancellation }, proration: { [dimension]: proration } };
  return ruledFor(ruled, role)[dimension] !== undefined;
}

function byResult(agents: AgentReport[], dimension: Dimension, values: Values) {
  const names = new Map<AgentReport["conformance"][string], string[]>();
  for (const { name, conformance } of agents.filter(({ role }) => binds(role, dimension, values))) {
    const result = conformance[dimension] ?? "not-checked";
    names.set(result, [...(names.get(result) ?? []), name]);
  }
  return names;
}

/** `since` is when the ruling began to count: an earlier run was judged without it, or under another. */
function Conformances(props: { dimension: Dimension; values: Values; latest: Latest[]; since?: string }) {
  const { dimension, values, since } = props;
  const ofLives = isOfLives(dimension);
  const latest = props.latest.filter(({ agents }) => !ofLives || areOfLives(agents));
  const current = latest.filter(({ at }) => !since || Date.parse(at) >= Date.parse(since));
  const stale = latest.filter((run) => !current.includes(run)).map(({ comparison }) => comparison);
  return (
    <>
      {current.map(({ comparison, runId, agents }) => (
        <RunAgents.Provider value={agents}>
          <div class="card-note stack-tight">
            {[...byResult(agents, dimension, values)].map(([result, names]) => (
              <div class="cluster">
                <Conformance result={result} />
                {names.map((name) => (
                  <AgentName name={name} brief={agents.every(({ simulated }) => simulated)} />
                ))}
              </div>
            ))}
            <div class="cluster">
              <a href={paths.run(runId)}>In the latest run of {comparison}</a>
              {agents.every(({ simulated }) => simulated) && <Simulated />}
            </div>
          </div>
        </RunAgents.Provider>
      ))}
      {stale.length > 0 && <p class="card-note">Not tested yet in {listed(stale)}: no run since this was ruled.</p>}
      {latest.length === 0 && <p class="card-note">Not tested yet: no run {ofLives && "of lives "}has finished.</p>}
    </>
  );
}

/** One ruling that is in force. */
export function Clause(props: { services: Services; entry: LogEntry; latest: Latest[]; mayRule: boolean }) {
  const { store, config } = props.services;
  const { entry, latest, mayRule } = props;
  const { ruling } = entry;
  const subject = whatItIsAbout(store, ruling, []);
  const finding = ruling.findingId && findingRows(store, ruling.findingId)[0];
  return (
    <article class="card divided">
      <div class="padded stack-tight">
        <h3 class="subject">{finding ? <a href={paths.finding(finding.id)}>{subject}</a> : subject}</h3>
        <p class="answer-text">{whatItSays(ruling)}</p>
        <Provenance entry={entry} />
        {needsReview(ruling, Object.values(config.agents)) && (
          <Notice tone="warn" title="Needs review: an agent's chart of accounts has changed since this was ruled." />
        )}
        {mayRule && (
          <details class="aside">
            <summary>Withdraw…</summary>
            <form class="fields" method="post" action={`${paths.ruling(ruling.id)}/withdraw`}>
              <Field label="Why it no longer holds">
                <input name="reason" required maxlength={REASON_LENGTH_MAX} />
              </Field>
              <Submit label="Withdraw the ruling" />
            </form>
          </details>
        )}
      </div>
      {ruling.kind === "decision" && (
        <Conformances
          dimension={ruling.dimension}
          values={ruling.values}
          latest={latest.filter(({ comparison }) => (ruling.comparison ?? comparison) === comparison)}
          since={entry.reviewedAt ?? ruling.at}
        />
      )}
    </article>
  );
}

interface Stated {
  dimension: Dimension;
  values: Values;
  comparisons: string[];
}

/** What the configuration rules directly, with comparisons that state the same thing taken together. */
export function statedIn({ comparisons }: Config): Stated[] {
  const stated = new Map<string, Stated>();
  for (const dimension of dimensionNames) {
    for (const { name, policy } of Object.values(comparisons)) {
      const values = { cancellation: policy.cancellation[dimension], proration: policy.proration[dimension] };
      if (!values.cancellation && !values.proration) continue;
      const key = JSON.stringify([dimension, values]);
      stated.set(key, { dimension, values, comparisons: [...(stated.get(key)?.comparisons ?? []), name] });
    }
  }
  return [...stated.values()];
}

export function StatedClause({ stated, latest }: { stated: Stated; latest: Latest[] }) {
  const { dimension, values, comparisons } = stated;
  return (
    <article class="card divided">
      <div class="padded stack-tight">
        <h3 class="subject">{dimensions[dimension].question}</h3>
        <p class="answer-text">{describeValues(dimension, values).join(" ")}</p>
        <p class="small muted">For {listed(comparisons)}</p>
      </div>
      <Conformances
        dimension={dimension}
        values={values}
        latest={latest.filter(({ comparison }) => comparisons.includes(comparison))}
      />
    </article>
  );
}
