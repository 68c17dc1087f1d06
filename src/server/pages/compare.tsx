import { Hono } from "hono";
import type { Finding } from "../../checks/finding.js";
import { answerText, dimensionNames, dimensions } from "../../policy/dimensions.js";
import { frequency } from "../../report/html/finding/list.js";
import { capitalised, formatMoment } from "../../report/html/format.js";
import { Badge, Empty, Heading, Notice, Section, Table } from "../../report/html/parts.js";
import { outcomes, RunBadge } from "../../report/html/run/outcome.js";
import { featureName, formatCount, formatPercent } from "../../report/wording.js";
import { type RunRow, reportOf } from "../../store/runs.js";
import { searchRuns } from "../../store/search.js";
import { type AppEnv, requireRole, type Services } from "../services.js";
import { Field, type Option, Select } from "./controls.js";
import { runAt } from "./find.js";
import { Crumbs, page } from "./layout.js";
import { paths } from "./paths.js";

const RUNS_OFFERED = 50;

type Pair = [before: RunRow, after: RunRow];

export function compareRoutes(services: Services) {
  const { store } = services;
  return new Hono<AppEnv>().get("/runs/compare", requireRole("read"), (c) => {
    const recent = searchRuns(store, { status: "finished", limit: RUNS_OFFERED }).items;
    const afterId = c.req.query("after") ?? recent[0]?.id;
    const others = recent.filter(({ id }) => id !== afterId);
    const after = afterId ? runAt(store, afterId) : undefined;
    const beforeId =
      c.req.query("before") ?? (others.find((run) => run.comparison === after?.comparison) ?? others[0])?.id;
    const pair: Pair | undefined = after && beforeId ? [runAt(store, beforeId), after] : undefined;
    const offered = new Map([...recent, ...(pair ?? [])].map((run) => [run.id, run]));
    const options = [...offered.values()].map(
      ({ id, number, comparison, createdAt }): Option => [
        id,
        `Run ${number}: ${comparison}, ${formatMoment(createdAt)}`,
      ],
    );
    return page(
      c,
      services,
      { title: "Compare two runs", area: "runs" },
      <>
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
              <button type="submit" class="button">
                Compare
              </button>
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
            <a class="button primary" href="/runs">
              Start a run
            </a>
          </Empty>
        )}
      </>,
    );
  });
}

const headingsOf = (pair: Pair) => pair.map(({ id, number }) => <a href={paths.run(id)}>Run {number}</a>);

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
  return (
    <Section
      title="Findings"
      note="One that is no longer seen may be fixed, ruled on, or outside the later run's cases."
    >
      <div class="card">
        <Table headings={["Finding", ...headingsOf(pair)]}>
          {findings.map((finding) => (
            <tr class="linked">
              <th scope="row" class="roomy">
                <a class="row-link" href={paths.runFinding(pair[after.has(finding.id) ? 1 : 0].id, finding.id)}>
                  {finding.title}
                </a>
                <div>{badges[rank(finding)]}</div>
              </th>
              {pair.map(({ totals }, index) => {
                const there = seen[index]?.get(finding.id);
                const often = there && frequency(there, totals.cases);
                return (
                  <td class="roomy">
                    {often?.figure ?? "–"}
                    <div class="small muted">{often?.note}</div>
                  </td>
                );
              })}
            </tr>
          ))}
        </Table>
      </div>
    </Section>
  );
}

function PolicyChanges({ pair }: { pair: Pair }) {
  const changes = reportOf(pair[1]).agents.flatMap(({ name, policy }) => {
    const earlier = reportOf(pair[0]).agents.find((agent) => agent.name === name)?.policy;
    return dimensionNames.flatMap((dimension) => {
      const values = [earlier?.[dimension], policy?.[dimension]].filter((value) => value && value !== "undetermined");
      return new Set(values).size === 2 ? [{ name, dimension, values: values as string[] }] : [];
    });
  });
  if (changes.length === 0) return null;
  return (
    <Section title="Agents that changed their answer">
      <div class="card">
        <Table headings={["Agent", "Question", ...headingsOf(pair)]}>
          {changes.map(({ name, dimension, values }) => (
            <tr>
              <th scope="row">{name}</th>
              <td class="roomy">{dimensions[dimension].question}</td>
              {values.map((value) => (
                <td class="roomy">{capitalised(answerText(dimension, value))}</td>
              ))}
            </tr>
          ))}
        </Table>
      </div>
    </Section>
  );
}

function Totals({ pair }: { pair: Pair }) {
  const rows: [string, (run: RunRow) => unknown][] = [
    ["Result", ({ status, verdict }) => <RunBadge status={status} verdict={verdict} />],
    ["Cases", ({ totals }) => formatCount(totals.cases)],
    ...outcomes.map(({ name }): (typeof rows)[number] => [
      capitalised(name),
      ({ totals }) =>
        totals[name] ? `${formatCount(totals[name])} (${formatPercent(totals[name] / totals.cases)})` : "0",
    ]),
    ["Seed", ({ plan }) => plan.seed],
    ["Varied", (run) => capitalised(reportOf(run).features.varied.map(featureName).join(", ") || "nothing")],
    [
      "Simulated",
      ({ plan }) => plan.agents.flatMap(({ name, simulated }) => (simulated ? [name] : [])).join(", ") || "Nothing",
    ],
  ];
  return (
    <Section title="Totals">
      <div class="card">
        <Table headings={["Measure", ...headingsOf(pair)]}>
          {rows.map(([label, cell]) => (
            <tr>
              <th scope="row">{label}</th>
              {pair.map((run) => (
                <td>{cell(run)}</td>
              ))}
            </tr>
          ))}
        </Table>
      </div>
    </Section>
  );
}
