import type { Side } from "../../../billing/entry.js";
import type { Given } from "../../../billing/stated.js";
import type { ExampleView } from "../../example-view.js";
import { accountName, capitalised, listed } from "../../wording.js";
import { AgentName } from "../agent-name.js";
import { Section } from "../parts.js";
import { Scroll } from "../table.js";

const sides: Side[] = ["debit", "credit"];

/** The agents' journals side by side, as an accountant would lay them out, with what differs marked. */
export function Ledgers({ view }: { view: ExampleView }) {
  const { rows, whenEmpty, areAbsent, areSecondary } = view.ledgers;
  if (areAbsent) return null;
  const stating = view.agents.filter(({ stated }) => stated).map(({ name }) => name);
  const silent = view.agents.filter(({ posted }) => !posted).map(({ name }) => name);
  const differs = rows.some((row) => row.differs.length > 0);
  const notes = [
    view.faults.length > 0 && "What each agent posts when nothing goes wrong.",
    view.apart && "As posted, with every cause.",
    silent.length > 0 && `${listed(silent)} gave no ledger.`,
    stating.length > 0 && `${listed(stating)} gave amounts, and no accounts.`,
    differs
      ? "What differs is marked."
      : areSecondary
        ? `The amounts ${view.apart ? "" : "above "}are what is compared.`
        : silent.length === 0 && "Nothing that is compared differs.",
  ];
  return (
    <Section title="The ledgers" note={notes.filter(Boolean).join(" ")}>
      {rows.length > 0 ? (
        <Journals {...view} agents={view.agents.filter(({ stated }) => !stated)} />
      ) : (
        <p class="card padded muted">{whenEmpty}</p>
      )}
    </Section>
  );
}

function Journals({ agents, ledgers: { rows } }: ExampleView) {
  const columns = agents.flatMap((agent) =>
    sides.map((side) => ({ agent, side, look: side === "debit" ? "number starts" : "number" })),
  );
  return (
    <div class="card">
      <Scroll>
        <table class="ledgers">
          <thead>
            <tr>
              <td />
              {agents.map(({ name }) => (
                <th scope="colgroup" colspan={2} class="starts">
                  <AgentName name={name} brief />
                </th>
              ))}
            </tr>
            <tr>
              <th scope="col">Account</th>
              {columns.map((column) => (
                <th scope="col" class={column.look}>
                  {capitalised(column.side)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr>
                <th scope="row">
                  {accountName(row.account)}
                  <OtherFields fields={row.fields} />
                </th>
                {columns.map((column) => (
                  <td class={column.look}>
                    {column.side === row.side && (
                      <Amount text={row.amounts.get(column.agent.name)} differs={row.differs.includes("amount")} />
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row">Total</th>
              {columns.map((column) => (
                <td class={column.look}>{column.agent.posted?.sides[column.side] ?? "–"}</td>
              ))}
            </tr>
          </tfoot>
        </table>
      </Scroll>
    </div>
  );
}

function Amount({ text, differs }: { text: string | undefined; differs: boolean }) {
  if (!differs) return <>{text ?? "–"}</>;
  return (
    <mark>
      {text ?? "nothing"}
      <span class="unseen"> (differs)</span>
    </mark>
  );
}

function OtherFields({ fields }: { fields: string[] }) {
  if (fields.length === 0) return null;
  return (
    <div class="small">
      <mark>
        {listed(fields)} {fields.length === 1 ? "differs" : "differ"}
      </mark>
    </div>
  );
}

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

const linesIn = ({ entries, amounts }: Given): object[] => (amounts ? [amounts] : entries);

/** Each line under the agent's own account names, with the fields that the totals above leave out. */
export function PostedLines({ view }: { view: ExampleView }) {
  const differing = new Set(view.ledgers.rows.flatMap((row) => row.differs));
  return (
    <div class="divided">
      {view.agents.map(({ name, entries, stated, invoices }) => (
        <div class="padded stack-tight">
          <AgentName name={name} brief />
          {(
            invoices?.flatMap(({ at, ...given }) => linesIn(given).map((line) => ({ at, ...line }))) ??
            linesIn({ entries, amounts: stated })
          ).map((entry) => (
            <div class="dotted">
              {Object.entries(entry).map(([field, value]) => (
                <span>
                  {field} <code>{differing.has(field) ? <mark>{asText(value)}</mark> : asText(value)}</code>
                </span>
              ))}
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}
