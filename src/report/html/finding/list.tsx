import type { PropsWithChildren } from "hono/jsx";
import type { FindingView } from "../../finding-view.js";
import { Bar } from "../bar.js";
import { Badge, Muted } from "../parts.js";
import { RowLink } from "../table.js";
import { Labels } from "./summary.js";

export function FindingList({ children }: PropsWithChildren) {
  return (
    <div class="card">
      <div class="finding-head" aria-hidden="true">
        <span>Finding</span>
        <span>How often</span>
        <span class="number">At stake on one case</span>
      </div>
      <ul class="divided">{children}</ul>
    </div>
  );
}

/** Children are more for the line of small print. */
export function FindingItem(props: PropsWithChildren<{ view: FindingView; href: string; isNew?: boolean }>) {
  const { title, digest, frequency, stake } = props.view;
  return (
    <li class="finding-row">
      <div class="stack-tight">
        <RowLink href={props.href}>{title}</RowLink>
        <p class="summary">{digest}</p>
        <div class="cluster">
          <Labels view={props.view} badge={props.isNew && <Badge tone="accent">New</Badge>}>
            {props.children}
          </Labels>
        </div>
      </div>
      <div class="stack-tight">
        <strong>{frequency.figure}</strong>
        <Bar parts={[{ share: frequency.share, tone: "accent" }]} height={4} />
        <span class="small muted">{frequency.note}</span>
      </div>
      <div class="stack-tight number">
        {stake ? <strong>{stake.gap}</strong> : <Muted>–</Muted>}
        {stake && <span class="small muted">{stake.who}</span>}
        {stake?.sums && (
          <span class="small muted">
            Summed: {stake.sums.first} <span class="nowrap">{stake.sums.more}</span>
          </span>
        )}
      </div>
    </li>
  );
}
