import { createHash } from "node:crypto";
import { raw } from "hono/html";
import { visible } from "../../base/visible.js";
import type { Mismatch } from "../../checks/finding.js";
import type { Report } from "../../checks/report.js";
import { describeVerdict } from "../wording.js";
import { RunAgents } from "./agent-name.js";
import { Document } from "./document.js";
import { Evidence } from "./finding/evidence.js";
import { Byline, Summary } from "./finding/summary.js";
import { Logo } from "./icon.js";
import { Heading } from "./parts.js";
import { RunBody } from "./run/body.js";
import { RunByline } from "./run/outcome.js";
import { readingScript } from "./script.js";
import { stylesheet } from "./stylesheet.js";

const hashed = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** One file that needs no server or network. */
export function renderHtml(report: Report, mismatchesOf: (findingId: string) => Mismatch[] = () => []): string {
  const policy = `default-src 'none'; style-src ${hashed(stylesheet)}; script-src ${hashed(readingScript)}; img-src data:; base-uri 'none'; form-action 'none'`;
  const head = (
    <>
      <meta http-equiv="Content-Security-Policy" content={policy} />
      <style>{raw(stylesheet)}</style>
    </>
  );
  const brand = (
    <span class="brand">
      <Logo /> ledgerdiff
    </span>
  );
  const page = (
    <Document title={describeVerdict(report)} head={head}>
      <RunAgents.Provider value={report.agents}>
        <main class="alone page" id="top">
          {brand}
          <Heading title={describeVerdict(report)}>
            <RunByline report={report} />
          </Heading>
          <RunBody report={report} findingHref={({ id }) => `#${id}`} />
          {report.findings.map((finding) => (
            <article class="page chapter" id={finding.id}>
              <header class="stack-tight">
                <a class="small" href="#top">
                  Back to the summary
                </a>
                <h2 class="chapter-title">{finding.title}</h2>
                <Byline finding={finding} />
              </header>
              <Summary finding={finding} casesRun={report.totals.cases} />
              <Evidence finding={finding} agents={report.agents} mismatches={mismatchesOf(finding.id)} />
            </article>
          ))}
        </main>
      </RunAgents.Provider>
      <script type="module">{raw(readingScript)}</script>
    </Document>
  );
  return visible(String(page));
}
