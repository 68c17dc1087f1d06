import type { Child, PropsWithChildren } from "hono/jsx";
import { formatAgo, formatMoment } from "./format.js";
import { Icon, type IconName } from "./icon.js";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad";

export function Badge({ tone = "neutral", icon, children }: PropsWithChildren<{ tone?: Tone; icon?: IconName }>) {
  return (
    <span class={`badge tone-${tone}`}>
      {icon && <Icon name={icon} />}
      {children}
    </span>
  );
}

/** The top of a page. Its children go under the title. */
export function Heading(props: PropsWithChildren<{ title: Child; above?: Child; actions?: Child }>) {
  return (
    <header class="heading">
      <div class="stack-tight">
        {props.above}
        <h1>{props.title}</h1>
        {props.children}
      </div>
      {props.actions && <div class="cluster">{props.actions}</div>}
    </header>
  );
}

export function Section(props: PropsWithChildren<{ title: Child; note?: Child; id?: string; actions?: Child }>) {
  return (
    <section class="section" id={props.id}>
      <header class="spread">
        <div>
          <h2>{props.title}</h2>
          {props.note && <p>{props.note}</p>}
        </div>
        {props.actions}
      </header>
      {props.children}
    </section>
  );
}

export const Stats = ({ children }: PropsWithChildren) => <dl class="stats">{children}</dl>;

export function Stat({ label, note, tone, children }: PropsWithChildren<{ label: string; note?: Child; tone?: Tone }>) {
  return (
    <div>
      <dt>{label}</dt>
      <dd class={tone ? `stat tone-${tone}` : "stat"}>{children}</dd>
      {note && <dd class="small muted">{note}</dd>}
    </div>
  );
}

const noticeIcons: Record<Tone, IconName> = {
  neutral: "info",
  accent: "info",
  good: "check",
  warn: "alert",
  bad: "alert",
};

export function Notice(props: PropsWithChildren<{ tone: Tone; title?: Child; role?: "alert" | "status" }>) {
  return (
    <div class={`notice tone-${props.tone}`} role={props.role}>
      <Icon name={noticeIcons[props.tone]} />
      <div class="stack-tight">
        {props.title && <strong>{props.title}</strong>}
        {props.children}
      </div>
    </div>
  );
}

export function Bullets({ items }: { items: Child[] }) {
  return (
    <ul class="bullets">
      {items.map((item) => (
        <li>{item}</li>
      ))}
    </ul>
  );
}

/** Stands where a list would be. Its children say what to do next. */
export function Empty({ icon, title, children }: PropsWithChildren<{ icon: IconName; title: string }>) {
  return (
    <div class="card empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** A table that is wider than a phone scrolls by itself, and so must take the keyboard's focus. */
export function Scroll({ children }: PropsWithChildren) {
  return (
    <div class="scroll" tabindex={0}>
      {children}
    </div>
  );
}

/** A heading that starts with "#" is over numbers. */
export function Table({ headings, children }: PropsWithChildren<{ headings: Child[] }>) {
  return (
    <Scroll>
      <table>
        <thead>
          <tr>
            {headings.map((heading) => {
              const overNumbers = typeof heading === "string" && heading.startsWith("#");
              return (
                <th scope="col" class={overNumbers ? "number" : undefined}>
                  {overNumbers ? heading.slice(1) : heading}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </Scroll>
  );
}

export function Fold({ summary, open, children }: PropsWithChildren<{ summary: Child; open?: boolean }>) {
  return (
    <details class="card fold" open={open}>
      <summary>{summary}</summary>
      {children}
    </details>
  );
}

export function Command({ text }: { text: string }) {
  return (
    <div class="command">
      <code>{text}</code>
      <button type="button" class="button small" data-copy={text} hidden>
        Copy
      </button>
    </div>
  );
}

export function Ago({ at }: { at: string }) {
  return (
    <time datetime={at} title={formatMoment(at)}>
      {formatAgo(at)}
    </time>
  );
}
