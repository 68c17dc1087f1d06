import type { Child, PropsWithChildren } from "hono/jsx";
import { LinkButton } from "../../report/html/parts.js";
import type { PageContext } from "./layout.js";
import { withQuery } from "./paths.js";

export type Option = [value: string, label: string];

export const plainOptions = (values: string[]) => values.map((value): Option => [value, value]);

/** `label` is for a select that has no `Field` around it. `any` names a first option that chooses nothing. */
export function Select(props: { name: string; options: Option[]; value?: string; label?: string; any?: string }) {
  const options: Option[] = props.any ? [["", props.any], ...props.options] : props.options;
  return (
    <select name={props.name} aria-label={props.label}>
      {options.map(([value, label]) => (
        <option value={value} selected={value === props.value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function Submit(props: { label: string; look?: string; name?: string; value?: string; formnovalidate?: true }) {
  const { label, look, ...attributes } = props;
  return (
    <button type="submit" class={look ? `button ${look}` : "button"} {...attributes}>
      {label}
    </button>
  );
}

export function Field({ label, hint, children }: PropsWithChildren<{ label: string; hint?: Child }>) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child.
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

/** Its choices go in the address. With script, choosing is enough and the button is hidden. */
export function Filters({ children }: PropsWithChildren) {
  return (
    <form class="filters" method="get" data-filters>
      {children}
      <Submit label="Apply" />
    </form>
  );
}

export function Pager({ c, next }: { c: PageContext; next: string | null }) {
  const { cursor, ...query } = c.req.query();
  if (!cursor && !next) return null;
  return (
    <nav class="cluster" aria-label="Pages">
      {cursor && <LinkButton href={withQuery(c.req.path, query)} label="Back to the first page" />}
      {next && (
        <a class="button" rel="next" href={withQuery(c.req.path, { ...query, cursor: next })}>
          Next page
        </a>
      )}
    </nav>
  );
}

export function KeyHints({ hints }: { hints: Record<string, string> }) {
  return (
    <p class="dotted wide-only" data-key-hint hidden>
      {Object.entries(hints).map(([keys, action]) => (
        <span>
          <kbd>{keys}</kbd> {action}
        </span>
      ))}
    </p>
  );
}

/** A filter's value, unless it is empty or not one of those on offer. */
export const oneOf = <T extends string>(values: readonly T[], text: string | undefined) =>
  values.find((value) => value === text);

/** The fields of a posted form, which are all text. */
export const formOf = async (c: PageContext) => new URLSearchParams(await c.req.text());
