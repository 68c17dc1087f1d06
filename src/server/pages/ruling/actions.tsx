import { UsageError } from "../../../base/usage-error.js";
import { Notice } from "../../../report/html/parts.js";
import { type LogEntry, whatItSays } from "../../../report/ruling-view.js";
import type { Located } from "../../../runs/triage/standing.js";
import { makeRuling, preview, review } from "../../rulings.js";
import { problemOf, refusal, type Services } from "../../services.js";
import { formOf } from "../controls.js";
import { currentFinding, findingAt } from "../find.js";
import { findingPage } from "../finding.js";
import type { PageContext, Visit } from "../layout.js";
import { paths } from "../paths.js";
import { entriesAbout, readLog } from "./log.js";
import { Preview } from "./preview.js";
import { reasonIn, requestIn } from "./request.js";

export async function previewRuling({ c, services, id }: Visit) {
  const current = findingAt(services, id, c.req.query("run"));
  return c.html(await previewOf(c, services, current, await formOf(c)));
}

export async function saveRuling(visit: Visit) {
  const { c, services, principal, id } = visit;
  const form = await formOf(c);
  const current = findingAt(services, id, c.req.query("run"));
  const history = entriesAbout(readLog(services), current.finding);
  const rival = history.findLast(({ ruling }) => !form.getAll("seen").includes(ruling.id));
  if (rival) return findingPage(visit, current, { form, problem: <Overtaken by={rival} />, status: 409 });
  if (form.has("preview")) {
    return findingPage(visit, current, { form, preview: await previewOf(c, services, current, form) });
  }
  try {
    const { request } = requestIn(services, form, current, reasonIn(form));
    const made = makeRuling(services, principal, request);
    // The form's address ends in #rule, which a browser would keep unless given another fragment.
    return c.redirect(`${paths.current(current, "", { saved: made.id })}#content`, 303);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const problem = <Notice tone="bad" role="alert" title="Not saved" text={error.message} />;
    return findingPage(visit, current, { form, problem, status: problemOf(error).status });
  }
}

export async function reviewRuling({ c, services, principal, id }: Visit) {
  const verdict = (await formOf(c)).get("verdict");
  if (verdict !== "approve" && verdict !== "reject") throw refusal(400, "Choose Approve or Reject.");
  const about = review(services, principal, id, verdict === "approve").ruling.findingId;
  const isKnown = about && currentFinding(services, about);
  return c.redirect(isKnown ? paths.finding(about) : "/specification", 303);
}

export async function withdrawRuling({ c, services, principal, id }: Visit) {
  const reason = reasonIn(await formOf(c));
  const entry = readLog(services).find(({ ruling }) => ruling.id === id);
  if (!entry) throw refusal(404, "There is no such ruling.");
  if (entry.state !== "stands") throw refusal(409, "That ruling is no longer in force, so nothing was changed.");
  makeRuling(services, principal, { kind: "withdrawal", supersedes: [entry.ruling.id], reason });
  return c.redirect("/specification#history", 303);
}

async function previewOf(c: PageContext, services: Services, current: Located, form: URLSearchParams) {
  try {
    const { draft, replaced } = requestIn(services, form, current, "preview");
    const effects = await preview(services, draft, c.req.raw.signal, current.run?.id);
    const isLeftOut = current.branch !== "" && !effects.runs.some(({ id }) => id === current.run?.id);
    return (
      <>
        {isLeftOut && <p>This is what it would do on the main branch, which doesn't have this finding.</p>}
        <Preview draft={draft} effects={effects} replaced={replaced} />
      </>
    );
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return <p class="toned tone-warn">{error.message}</p>;
  }
}

function Overtaken({ by: { ruling } }: { by: LogEntry }) {
  return (
    <Notice tone="warn" role="alert" title={`${ruling.author} ruled on this while you were reading`}>
      <p>{whatItSays(ruling)}</p>
      <blockquote>{ruling.reason}</blockquote>
      <p>Yours was not saved. If you still want it, send it again.</p>
    </Notice>
  );
}
