import type { Child, PropsWithChildren } from "hono/jsx";
import { toDecimal } from "../../../billing/money.js";
import { roles } from "../../../cases/request.js";
import { type Finding, isFailing } from "../../../checks/finding.js";
import type { Config } from "../../../config/config.js";
import { answerText, type Dimension, isOfLives, valuesOf } from "../../../policy/dimensions.js";
import { isNet } from "../../../policy/match.js";
import { moneyIn } from "../../../report/case-wording.js";
import { answersGiven } from "../../../report/finding-view.js";
import { describeCeiling, describeIntended, type LogEntry } from "../../../report/ruling-view.js";
import { asDimension, capitalised, listed, roleNames } from "../../../report/wording.js";
import { ceilingOf } from "../../../rulings/ceiling.js";
import type { Located } from "../../../runs/triage/standing.js";
import type { Problem } from "../../problem.js";
import { REASON_LENGTH_MAX } from "../../rulings.js";
import type { Services } from "../../services.js";
import { Field, type Option, Select, Submit } from "../controls.js";
import { paths } from "../paths.js";

const DAY_MS = 86_400_000;
const ACCEPTANCE_DAYS = 30;
const dateIn = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString().slice(0, 10);

/** A form that was sent and is shown again, with what became of it. */
export interface Attempt {
  form: URLSearchParams;
  preview?: Child;
  problem?: Child;
  status?: Problem["status"];
}

interface Props {
  services: Services;
  current: Located;
  /** Sent back with the form, so that a ruling made meanwhile is noticed. */
  history: LogEntry[];
  attempt?: Attempt;
}

export function RulingForm({ services: { config }, current, history, attempt }: Props) {
  const { finding } = current;
  const form = attempt?.form ?? new URLSearchParams();
  const dimension = asDimension(finding.dimension);
  const scopes: Option[] = [
    ["", "Every comparison"],
    [finding.comparison, `Only ${finding.comparison}`],
  ];
  // An answer for every comparison could contradict what the configuration states for one of them.
  const statedSomewhere = Object.values(config.comparisons).some(
    ({ policy }) => dimension && roles.some((role) => policy[role][dimension]),
  );
  return (
    <form
      class="stack"
      method="post"
      action={`${paths.current(current, "/rulings")}#rule`}
      data-preview={paths.current(current, "/rulings/preview")}
    >
      {attempt?.problem}
      {history.map(({ ruling }) => (
        <input type="hidden" name="seen" value={ruling.id} />
      ))}
      <fieldset class="stack-tight">
        <legend class="unseen">Your ruling</legend>
        {dimension && <Decisions finding={finding} dimension={dimension} form={form} />}
        {finding.witnesses && finding.asIf && <Behaviours finding={finding} form={form} />}
        {finding.kind === "unexplained" && <Pins finding={finding} form={form} config={config} />}
        {finding.witnesses && !finding.asIf && <Behaviours finding={finding} form={form} />}
        {(isFailing({ status: finding.status }) || finding.status === "accepted") && (
          <Acceptance finding={finding} form={form} />
        )}
      </fieldset>
      {dimension && Object.keys(config.comparisons).length > 1 && (
        <Field label="An answer applies to">
          <Select
            name="comparison"
            options={scopes}
            value={form.get("comparison") ?? (statedSomewhere ? finding.comparison : "")}
          />
        </Field>
      )}
      <div class="preview stack-tight" aria-live="polite">
        {attempt?.preview ?? <span class="muted">Choose, to see what it would settle and what would newly fail.</span>}
      </div>
      <Field label="Reason">
        <textarea
          name="reason"
          rows={2}
          required
          maxlength={REASON_LENGTH_MAX}
          placeholder="The contract term or decision behind it"
        >
          {form.get("reason") ?? ""}
        </textarea>
      </Field>
      <div class="cluster">
        <Submit name="preview" value="1" formnovalidate label="Preview" />
        <Submit look="primary" label={config.service.secondApproval ? "Propose the ruling" : "Save the ruling"} />
      </div>
    </form>
  );
}

function Choice(props: PropsWithChildren<{ form: URLSearchParams; value: string; title: string; hint?: string }>) {
  const { form, value, title, hint, children } = props;
  return (
    <div class="choice">
      <label>
        <input type="radio" name="choice" value={value} checked={form.get("choice") === value} required data-key="r" />
        {title}
        {hint && <small>{hint}</small>}
      </label>
      {children && <div>{children}</div>}
    </div>
  );
}

function Decisions({ finding, dimension, form }: { finding: Finding; dimension: Dimension; form: URLSearchParams }) {
  const given = answersGiven(finding);
  const options = valuesOf[dimension].map((value): Option => [value, capitalised(answerText(dimension, value))]);
  const others = options.filter(([value]) => !given.some((answer) => answer.value === value));
  return (
    <>
      {given.map(({ value, agents }) => {
        const hint = `${listed(agents)} ${agents.length === 1 ? "is" : "are"} right`;
        return (
          <Choice form={form} value={`value:${value}`} title={capitalised(answerText(dimension, value))} hint={hint} />
        );
      })}
      {others.length > 0 && (
        <Choice form={form} value="other" title="Another answer">
          <Select name="other" label="The other answer" options={others} value={form.get("other") ?? undefined} />
        </Choice>
      )}
      {!isOfLives(dimension) && (
        <Choice form={form} value="roles" title="It depends" hint="Cancellations and plan changes differ">
          {roles.map((role, index) => (
            <Field label={`For ${roleNames[role]}`}>
              <Select name={role} options={options} value={form.get(role) ?? given[index]?.value} />
            </Field>
          ))}
        </Choice>
      )}
    </>
  );
}

function Behaviours({ finding, form }: { finding: Finding; form: URLSearchParams }) {
  const shared = finding.kind === "shared";
  return (
    <>
      <Choice form={form} value="value:intended" title="It is intended" hint={describeIntended(finding)} />
      {shared && <Choice form={form} value="value:wrong" title="It is wrong" hint="Runs fail until it is mended" />}
    </>
  );
}

function Acceptance({ finding, form }: { finding: Finding; form: URLSearchParams }) {
  const ceiling = ceilingOf(finding);
  const limit = (name: string, label: string) => (
    <Field label={label}>
      <input name={name} inputmode="decimal" value={form.get(name) ?? ""} />
    </Field>
  );
  return (
    <Choice form={form} value="accept" title="Accept it for now" hint="Runs pass until a date, unless it grows">
      <Field label="Until">
        <input type="date" name="until" min={dateIn(0)} value={form.get("until") ?? dateIn(ACCEPTANCE_DAYS)} />
      </Field>
      <p class="small muted">Unless you set other limits, it is accepted {describeCeiling(ceiling)}.</p>
      {limit("percent", "On up to this % of cases")}
      {!ceiling.errors && limit("amount", "By up to this many minor units on a case")}
      {!ceiling.errors && limit("share", "By up to this % of the plan's price")}
    </Choice>
  );
}

function Pins({ finding, form, config }: { finding: Finding; form: URLSearchParams; config: Config }) {
  const { example, agent } = finding;
  const money = moneyIn(example.case);
  const due = agent === undefined || isNet(example.shows?.[agent]) ? undefined : example.due?.[agent]?.charge;
  return (
    <>
      {Object.entries(example.amounts).map(([name, { credit, charge, net }]) => (
        <Choice
          form={form}
          value={`pin:${name}`}
          title={`${name} is right for this case`}
          hint={
            isNet(example.shows?.[name])
              ? `A net of ${money(net)}`
              : `A credit of ${money(credit)}${charge ? ` and a charge of ${money(charge)}` : ""}`
          }
        >
          {due && config.agents[name]?.role === "cancellation" ? (
            <Field
              label={`And the right charge, in ${example.case.customer.currency}`}
              hint="A cancellation has none. This is the policy's."
            >
              <input
                name={`charge:${name}`}
                inputmode="decimal"
                value={form.get(`charge:${name}`) ?? toDecimal(due, example.case.currencyDecimals)}
              />
            </Field>
          ) : undefined}
        </Choice>
      ))}
    </>
  );
}
