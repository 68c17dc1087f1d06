import type { Child } from "hono/jsx";
import type { Finding } from "../../checks/finding.js";
import { answerText, dimensionNames, dimensions } from "../../policy/dimensions.js";
import { findingView } from "../../report/finding-view.js";
import { formatMoment } from "../../report/html/format.js";
import { Badge, Empty, Heading, LinkButton, Notice, Section } from "../../report/html/parts.js";
import { RunBadge } from "../../report/html/run/outcome.js";
import { type Column, RowLink, Table } from "../../report/html/table.js";
import { outcomes, runView } from "../../report/run-view.js";
import { capitalised, formatCount, formatPercent } from "../../report/wording.js";
import { type RunRow, reportOf } from "../../store/runs.js";
import { searchRuns } from "../../store/search.js";
import { Field, type Option, Select, Submit } from "./controls.js";
import { runAt } from "./find.js";
import { Crumbs, Page, type Visit } from "./layout.js";
import { paths } from "./paths.js";

const RUNS_OFFERED = 50;

type Pair = [before: RunRow, after: RunRow];

export function comparePage({ c, services }: Visit) {
  const { store } = services;
  const recent = searchRuns(store, { status: "finished", limit: RUNS_OFFERED }).items;
  const afterId = c.req.query("after") ?? recent[0]?.id;
  const others = recent.filter(({ id }) => id !== afterId);
  const after = afterId ? runAt(store, afterId) : undefined;
  const beforeId =
    c.req.query("before") ?? (others.find((run) => run.comparison === after?.comparison) ?? others[0])?.id;
  const pair: Pair | undefined = after && beforeId ? [runAt(store, beforeId), after] : undefined;
  const offered = new Map([...recent, ...(pair ?? [])].map((run) => [run.id, run]));
  const options = [...offered.values()].map(
    ({ id, number, comparison, createdAt }): Option => [id, `Run ${number}: ${comparison}, ${formatMoment(createdAt)}`],
  );
  return c.html(
    <Page c={c} services={services} title="Compare two runs" area="runs">
      <Heading title="Compare two runs" above={<Crumbs links={[["Runs", "/runs"]]} />} />
      {pair ? (
        <>
          <form class="card padded fields" method="get">
            <Field label="Before">
              <Select name="before" options={options} value={beforeId} />
            </Field>
            <Field label="After">
              <Select name="after" options={options} value={afterId} />
            </Field>
            <Submit label="Compare" />
          </form>
          {pair[0].comparison !== pair[1].comparison && (
            <Notice tone="warn" title="These runs are of different comparisons, so they share no findings." />
          )}
          <div class="stack-wide">
            <FindingChanges pair={pair} />
            <PolicyChanges pair={pair} />
            <Totals pair={pair} />
          </div>
        </>
      ) : (
        <Empty icon="play" title="This takes two finished runs">
          <LinkButton look="primary" href="/runs" label="Start a run" />
        </Empty>
      )}
    </Page>,
  );
}

/** A column for each of the two runs. */
const columnsOf = <Row,>(pair: Pair, cell: (row: Row, run: RunRow, index: number) => Child, look?: "roomy") =>
  pair.map(
    (run, index): Column<Row> => [
      <a href={paths.run(run.id)}>Run {run.number}</a>,
      (row) => cell(row, run, index),
      look,
    ],
  );

function FindingChanges({ pair }: { pair: Pair }) {
  const seen = pair.map((run) => {
    const findings = reportOf(run).findings.filter(({ status }) => status !== "fixed");
    return new Map(findings.map((finding) => [finding.id, finding]));
  });
  const [before, after] = seen as [Map<string, Finding>, Map<string, Finding>];
  const rank = ({ id }: Finding) => (!before.has(id) ? 0 : !after.has(id) ? 1 : 2);
  const findings = [...new Map([...before, ...after]).values()].sort((a, b) => rank(a) - rank(b));
  const badges = [
    <Badge tone="bad">Appeared</Badge>,
    <Badge tone="good">No longer seen</Badge>,
    <Badge>In both</Badge>,
  ];
  if (findings.length === 0) return <Section title="Findings" note="Neither run has any." />;
  const title = (finding: Finding) => (
    <>
      <RowLink href={paths.runFinding(pair[after.has(finding.id) ? 1 : 0].id, finding.id)}>{finding.title}</RowLink>
      <div>{badges[rank(finding)]}</div>
    </>
  );
  const frequency = ({ id }: Finding, { totals }: RunRow, index: number) => {
    const there = seen[index]?.get(id);
    const often = there && findingView(there, totals.cases).frequency;
    return [often?.figure ?? "–", <div class="small muted">{often?.note}</div>];
  };
  const frequencies = columnsOf(pair, frequency, "roomy");
  return (
    <Section
      title="Findings"
      note="One that is no longer seen may be fixed, ruled on, or outside the later run's cases."
    >
      <Table rows={findings} rowClass={() => "linked"} columns={[["Finding", title, "roomy"], ...frequencies]} />
    </Section>
  );
}

function PolicyChanges({ pair }: { pair: Pair }) {
  const changes = reportOf(pair[1]).agents.flatMap(({ name, policy }) => {
    const earlier = reportOf(pair[0]).agents.find((agent) => agent.name === name)?.policy;
    return dimensionNames.flatMap((dimension) => {
      const values = [earlier?.[dimension], policy?.[dimension]].filter((value) => value && value !== "undetermined");
      if (new Set(values).size < 2) return [];
      const answers = values.map((value) => capitalised(answerText(dimension, value as string)));
      return [{ name, question: dimensions[dimension].question, answers }];
    });
  });
  if (changes.length === 0) return null;
  return (
    <Section title="Agents that changed their answer">
      <Table
        rows={changes}
        columns={[
          ["Agent", ({ name }) => name],
          ["Question", ({ question }) => question, "roomy"],
          ...columnsOf<(typeof changes)[number]>(pair, ({ answers }, _, index) => answers[index], "roomy"),
        ]}
      />
    </Section>
  );
}

type Measure = [label: string, cell: (run: RunRow) => Child];

function Totals({ pair }: { pair: Pair }) {
  const rows: Measure[] = [
    ["Result", ({ status, verdict }) => <RunBadge status={status} verdict={verdict} />],
    ["Cases", ({ totals }) => formatCount(totals.cases)],
    ...outcomes.map(
      ({ name }): Measure => [
        capitalised(name),
        ({ totals }) =>
          totals[name] ? `${formatCount(totals[name])} (${formatPercent(totals[name] / totals.cases)})` : "0",
      ],
    ),
    ["Seed", ({ plan }) => plan.seed],
    ["Varied", (run) => capitalised(runView(reportOf(run)).varied.join(", ") || "nothing")],
    [
      "Simulated",
      ({ plan }) => plan.agents.flatMap(({ name, simulated }) => (simulated ? [name] : [])).join(", ") || "Nothing",
    ],
  ];
  return (
    <Section title="Totals">
      <Table
        rows={rows}
        columns={[["Measure", ([label]) => label], ...columnsOf<Measure>(pair, ([, cell], run) => cell(run))]}
      />
    </Section>
  );
}
