import type { Side } from "../../../billing/entry.js";
import type { Example, LedgerRow } from "../../../checks/finding.js";
import { moneyIn } from "../../case-wording.js";
import { accountName, listed } from "../../wording.js";
import { AgentName } from "../agent-name.js";
import { capitalised } from "../format.js";
import { Scroll } from "../parts.js";
import { agentsOf } from "./answers.js";

const sides: Side[] = ["debit", "credit"];

/** The agents' journals side by side, as an accountant would lay them out, with what differs marked. */
export function Ledgers({ example }: { example: Example }) {
  const { rows } = example;
  const agents = agentsOf(example);
  const money = moneyIn(example.case);
  if (rows.length === 0) return <p class="card padded muted">No agent posted anything on this case.</p>;
  const columns = agents.flatMap((agent) =>
    sides.map((side) => ({ agent, side, class: side === "debit" ? "number starts" : "number" })),
  );
  const total = (agent: string, side: Side) =>
    rows.reduce((sum, row) => sum + (row.side === side ? (row.amounts[agent] ?? 0) : 0), 0);
  return (
    <div class="card">
      <Scroll>
        <table class="ledgers">
          <thead>
            <tr>
              <td />
              {agents.map((name) => (
                <th scope="colgroup" colspan={2} class="starts">
                  <AgentName name={name} brief />
                </th>
              ))}
            </tr>
            <tr>
              <th scope="col">Account</th>
              {columns.map((column) => (
                <th scope="col" class={column.class}>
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
                  <OtherFields row={row} />
                </th>
                {columns.map((column) => (
                  <td class={column.class}>
                    {column.side === row.side && <Amount row={row} amount={row.amounts[column.agent]} money={money} />}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row">Total</th>
              {columns.map((column) => (
                <td class={column.class}>
                  {example.amounts[column.agent] ? money(total(column.agent, column.side)) : "–"}
                </td>
              ))}
            </tr>
          </tfoot>
        </table>
      </Scroll>
    </div>
  );
}

function Amount({ row, amount, money }: { row: LedgerRow; amount?: number; money: (amount: number) => string }) {
  if (!row.differs.includes("amount")) return <>{amount === undefined ? "–" : money(amount)}</>;
  return (
    <mark>
      {amount === undefined ? "nothing" : money(amount)}
      <span class="unseen"> (differs)</span>
    </mark>
  );
}

function OtherFields({ row }: { row: LedgerRow }) {
  const fields = row.differs.filter((field) => field !== "amount");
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

/** Each line under the agent's own account names, with the fields that the totals above leave out. */
export function PostedLines({ example }: { example: Example }) {
  const differing = new Set(example.rows.flatMap((row) => row.differs));
  return (
    <div class="divided">
      {agentsOf(example).map((name) => (
        <div class="padded stack-tight">
          <AgentName name={name} brief />
          {(example.entries[name] ?? []).map((entry) => (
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
