import type { Child } from "hono/jsx";
import { UsageError } from "../../base/usage-error.js";
import { verdictSchema } from "../../checks/report.js";
import { Simulated } from "../../report/html/agent-name.js";
import { Ago, Empty, Heading, LinkButton, Notice } from "../../report/html/parts.js";
import { OutcomeBar, RunBadge } from "../../report/html/run/outcome.js";
import { type Column, RowLink, Table } from "../../report/html/table.js";
import { describeTotals } from "../../report/run-view.js";
import { capitalised, describeRevision, formatCount, formatDuration } from "../../report/wording.js";
import { runOutlines } from "../../store/browse.js";
import { hasEnded } from "../../store/jobs.js";
import { type RunItem, searchRuns } from "../../store/search.js";
import type { AgentProfile } from "../../world/agent.js";
import type { Problem } from "../problem.js";
import { can, problemOf, type Services } from "../services.js";
import { startRun } from "../start-run.js";
import { Field, Filters, formOf, type Option, oneOf, Pager, plainOptions, Select, Submit } from "./controls.js";
import { drawnOnce } from "./drawn.js";
import { Page, type PageContext, type Visit } from "./layout.js";
import { paths } from "./paths.js";

const verdicts = verdictSchema.options;
const results = verdicts.map((name): Option => [name, capitalised(name)]);

function wholeNumber(form: URLSearchParams, name: string, min: number): number | undefined {
  const text = form.get(name)?.trim().replaceAll(",", "");
  if (!text) return undefined;
  if (/^\d{1,15}$/.test(text) && Number(text) >= min) return Number(text);
  throw new UsageError(`"${text}" won't do for the ${name}. Give a whole number from ${min}, or leave it empty.`);
}

export async function startRunFromForm(visit: Visit) {
  const { c, services, principal } = visit;
  const form = await formOf(c);
  try {
    const comparison = form.get("comparison") ?? undefined;
    const trigger = { comparison, cases: wholeNumber(form, "cases", 1), seed: wholeNumber(form, "seed", 0) };
    return c.redirect(paths.run(startRun(services, principal, trigger)), 303);
  } catch (error) {
    const problem = problemOf(error as Error);
    if (problem.status >= 500) throw error;
    return runsPage(visit, form, problem);
  }
}

export function runsPage({ c, services }: Visit, form = new URLSearchParams(c.req.query()), problem?: Problem) {
  const { comparison, verdict, cursor } = c.req.query();
  const filter = { comparison: comparison || undefined, verdict: oneOf(verdicts, verdict), cursor };
  const { items, next } = searchRuns(services.store, filter);
  const live = !problem && items.some(({ status }) => !hasEnded(status));
  const names = plainOptions(Object.keys(services.config.comparisons));
  const compare = items.length > 1 && <LinkButton href="/runs/compare" label="Compare two runs" />;
  return c.html(
    <Page c={c} services={services} title="Runs" area="runs" live={live}>
      <Heading title="Runs" actions={compare}>
        <p class="lede">A run gives the agents of one comparison the same cases, and compares their ledgers.</p>
      </Heading>
      {problem && <Notice tone="bad" role="alert" title="The run was not started" text={problem.detail} />}
      {can(c.get("principal"), "trigger") && <StartForm services={services} form={form} />}
      <div class="stack">
        <Filters>
          <Select name="comparison" label="Show comparison" value={comparison} any="Any comparison" options={names} />
          <Select name="verdict" label="Show result" value={verdict} any="Any result" options={results} />
        </Filters>
        {items.length > 0 ? (
          <div class="card run-list" data-live={live ? "" : undefined}>
            <RunTable services={services} runs={items} />
          </div>
        ) : (
          <Empty icon="play" title={comparison || verdict ? "No run matches" : "No runs yet"}>
            <p>Start one here, or from the command line with ledgerdiff run.</p>
          </Empty>
        )}
        <Pager c={c} next={next} />
      </div>
    </Page>,
    problem?.status,
  );
}

const costNote = (agents: AgentProfile[]) =>
  agents.some(({ paid, simulated }) => paid && !simulated) ? " (may cost money)" : "";

function StartForm({ services: { config }, form }: { services: Services; form: URLSearchParams }) {
  const options = Object.values(config.comparisons).map(
    ({ name, agents }): Option => [name, `${name}${costNote(agents)}: ${agents.map((agent) => agent.name).join(", ")}`],
  );
  const number = (name: string, placeholder: string) => (
    <input name={name} inputmode="numeric" pattern="[0-9,]*" placeholder={placeholder} value={form.get(name) ?? ""} />
  );
  return (
    <form class="card padded fields" method="post" action="/runs">
      <Field label="Comparison">
        <Select name="comparison" options={options} value={form.get("comparison") ?? undefined} />
      </Field>
      <Field label="Cases">{number("cases", "As configured")}</Field>
      <Field label="Seed, to repeat a run's cases">{number("seed", "As configured")}</Field>
      <Submit look="primary" label="Start a run" />
    </form>
  );
}

function RunTable({ services, runs }: { services: Services; runs: RunItem[] }) {
  const agentsOf = ({ id }: RunItem) => runOutlines(services.store, [id]).get(id)?.agents;
  const title = (run: RunItem) => (
    <>
      <div class="cluster">
        <RowLink href={paths.run(run.id)}>{`Run ${run.number}: ${run.comparison}`}</RowLink>
        {agentsOf(run)?.some((agent) => agent.simulated) && <Simulated />}
      </div>
      <div class="dotted">
        <Ago at={run.createdAt} />
        {describeRevision(run) && <span>{describeRevision(run)}</span>}
      </div>
    </>
  );
  const cases = ({ totals, casesPlanned }: RunItem) => (
    <div class="stack-tight small">
      {describeTotals(totals)}
      <OutcomeBar totals={totals} planned={casesPlanned} height={4} />
    </div>
  );
  const columns: Column<RunItem>[] = [
    ["Run", title, "roomy"],
    ["Result", ({ status, verdict }) => <RunBadge status={status} verdict={verdict} />],
    ["Cases", cases, "roomy"],
    ["Findings", ({ findings }) => (findings === null ? "–" : formatCount(findings)), "number"],
    ["Took", ({ durationMs }) => (durationMs === undefined ? "–" : formatDuration(durationMs)), "number"],
  ];
  const cached = (run: RunItem, draw: () => Child) => drawnOnce(run, "row", draw);
  return <Table frame="" rows={runs} columns={columns} rowClass={() => "linked"} cached={cached} />;
}

/** Starts a comparison as it is configured, for a visitor who may. */
export function RunAgain({ c, services, name }: { c: PageContext; services: Services; name: string }) {
  const comparison = services.config.comparisons[name];
  if (!comparison || !can(c.get("principal"), "trigger")) return null;
  return (
    <form method="post" action="/runs">
      <Submit name="comparison" value={name} label={`Run again${costNote(comparison.agents)}`} />
    </form>
  );
}
