import { setImmediate } from "node:timers/promises";
import type { Report } from "../../checks/report.js";
import { csvParts } from "../../report/csv.js";
import { RunAgents } from "../../report/html/agent-name.js";
import { Heading, LinkButton, Notice } from "../../report/html/parts.js";
import { renderHtml } from "../../report/html/report-file.js";
import { RunBody } from "../../report/html/run/body.js";
import { Caveats, RunByline, RunTotals } from "../../report/html/run/outcome.js";
import { describeVerdict } from "../../report/run-view.js";
import { hasEnded, isAskedToCancel } from "../../store/jobs.js";
import { indexedIn, mismatchesToDraw } from "../../store/mismatches.js";
import { isOwned } from "../../store/run-lock.js";
import type { RunRow } from "../../store/runs.js";
import { searchRuns } from "../../store/search.js";
import { cancelAs, currentReport } from "../run-state.js";
import { can, refusal, type Services } from "../services.js";
import { Submit } from "./controls.js";
import { drawnOnce } from "./drawn.js";
import { runAt } from "./find.js";
import { Crumbs, download, Page, type PageContext, type Visit } from "./layout.js";
import { paths, withQuery } from "./paths.js";
import { RunAgain } from "./runs.js";

export function runPage({ c, services, id }: Visit) {
  const run = runAt(services.store, id);
  const report = run.report ?? currentReport(services, run.id);
  return (hasEnded(report.run.status) ? endedPage : livePage)(c, services, run, report);
}

export function downloadReport({ c, services, id }: Visit) {
  const { store } = services;
  const run = runAt(store, id);
  const html = renderHtml(endedReport(run), (one) => mismatchesToDraw(store, run.id, one));
  return download(c, `ledgerdiff-run-${run.number}.html`, "text/html", html);
}

export function downloadCsv({ c, services, id }: Visit) {
  const { store } = services;
  const run = runAt(store, id);
  const csv = paced(csvParts(endedReport(run), indexedIn(store, run.id)));
  return download(c, `ledgerdiff-run-${run.number}.csv`, "text/csv", csv);
}

export function cancelRun({ c, services, principal, id }: Visit) {
  runAt(services.store, id);
  cancelAs(services, principal, id);
  return c.redirect(paths.run(id), 303);
}

/** With no findings yet, a file would read as a pass. */
function endedReport({ report }: RunRow): Report {
  if (!report) throw refusal(404, "That run has no report yet. Download it once the run has ended.");
  return report;
}

/** Makes each part only when the last has been taken, and lets other requests in between. */
function paced(parts: Iterator<string>): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(stream) {
      await setImmediate();
      const { done, value } = parts.next();
      if (done) stream.close();
      else stream.enqueue(Buffer.from(value));
    },
  });
}

function progressOf({ store }: Services, { id, status, totals, plan }: RunRow): string {
  if (isAskedToCancel(store, id)) return "Stopping. What has been done so far is kept.";
  if (status === "queued") return "Waiting for its turn. It starts by itself.";
  if (!isOwned(store, id)) return "Nothing is executing it here just now. It was interrupted, or it waits for shards.";
  if (totals.cases >= plan.cases) return "Every case has been run. Naming the causes and simplifying the examples.";
  return "Putting the cases to the agents. Findings appear here when it ends.";
}

function livePage(c: PageContext, services: Services, run: RunRow, report: Report) {
  const title = `Run ${run.number}: ${run.comparison}`;
  const cancel = can(c.get("principal"), "trigger") && (
    <form method="post" action={`${paths.run(run.id)}/cancel`}>
      <Submit label="Cancel the run" />
    </form>
  );
  return c.html(
    <Page c={c} services={services} title={title} area="runs" live>
      <Heading title={title} above={<Crumbs links={[["Runs", "/runs"]]} />} actions={cancel} />
      <div class="page" data-live>
        <RunByline report={report} />
        <RunTotals report={report} />
        <Notice tone="accent" title={progressOf(services, run)} />
        <Caveats report={report} />
      </div>
    </Page>,
  );
}

function endedPage(c: PageContext, services: Services, run: RunRow, report: Report) {
  const { id, number, comparison } = run;
  const [previous] = searchRuns(services.store, {
    comparison,
    status: "finished",
    cursor: String(number),
    limit: 1,
  }).items;
  const body = () => (
    <RunAgents.Provider value={report.agents}>
      <RunBody report={report} findingHref={(finding) => paths.runFinding(id, finding.id)} />
    </RunAgents.Provider>
  );
  const actions = (
    <>
      <LinkButton icon="download" href={`${paths.run(id)}/report.html`} label="Report" />
      {report.findings.length > 0 && (
        <LinkButton icon="download" href={`${paths.run(id)}/mismatches.csv`} label="CSV" />
      )}
      {previous && <LinkButton href={withQuery("/runs/compare", { before: previous.id, after: id })} label="Compare" />}
      {run.plan.onMain && <RunAgain c={c} services={services} name={comparison} />}
    </>
  );
  return c.html(
    <Page c={c} services={services} title={`Run ${number}: ${comparison}`} area="runs">
      <Heading
        title={describeVerdict(report)}
        above={<Crumbs links={[["Runs", "/runs"]]}>Run {number}</Crumbs>}
        actions={actions}
      >
        <RunByline report={report} />
      </Heading>
      {drawnOnce(run, "body", body)}
    </Page>,
  );
}
