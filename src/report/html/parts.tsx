import type { Child, PropsWithChildren } from "hono/jsx";
import type { Tone } from "../blocks.js";
import { formatAgo, formatMoment } from "./format.js";
import { Icon, type IconName } from "./icon.js";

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

export function Stat({ label, value, note, tone }: { label: string; value: Child; note?: Child; tone?: Tone }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd class={tone ? `stat tone-${tone}` : "stat"}>{value}</dd>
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

type NoticeProps = { tone: Tone; title?: Child; text?: string; role?: "alert" | "status" };

export function Notice(props: PropsWithChildren<NoticeProps>) {
  return (
    <div class={`notice tone-${props.tone}`} role={props.role}>
      <Icon name={noticeIcons[props.tone]} />
      <div class="stack-tight">
        {props.title && <strong>{props.title}</strong>}
        {props.text && <p>{props.text}</p>}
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

export const markedIf = (differs: boolean, content: Child): Child => (differs ? <mark>{content}</mark> : content);

export const Muted = ({ children }: PropsWithChildren) => <span class="muted">{children}</span>;

export function Facts({ look, facts }: { look: string; facts: [label: string, value: Child][] }) {
  return (
    <dl class={look}>
      {facts.map(([label, value]) => (
        <div>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function LinkButton(props: { href: string; label: string; look?: "primary" | "small"; icon?: IconName }) {
  return (
    <a class={props.look ? `button ${props.look}` : "button"} href={props.href}>
      {props.icon && <Icon name={props.icon} />}
      {props.label}
    </a>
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
