import type { Example } from "../../../checks/finding.js";
import { contrast, moneyIn } from "../../case-wording.js";
import { capitalised } from "../format.js";
import { Section, Table } from "../parts.js";

export function Nearest({ example, nearest }: { example: Example; nearest: Example }) {
  const both = [example, nearest];
  const results = Object.keys({ ...example.amounts, ...nearest.amounts }).flatMap((name) =>
    (["credit", "charge"] as const)
      .filter((field) => field === "credit" || both.some(({ amounts }) => amounts[name]?.charge))
      .map((field) => ({ name, field })),
  );
  return (
    <Section
      title="The nearest case where it doesn't happen"
      note="What sets the two apart is marked: that is the clue."
    >
      <div class="card">
        <Table headings={["Detail", "The case above", "The nearest case"]}>
          {contrast(example, nearest).map(({ label, before, after }) => (
            <tr>
              <th scope="row">{label}</th>
              <td>{capitalised(before)}</td>
              <td>{before === after ? capitalised(after) : <mark>{capitalised(after)}</mark>}</td>
            </tr>
          ))}
          {results.map(({ name, field }) => (
            <tr class="result">
              <th scope="row">{`${name} ${field}s`}</th>
              {both.map(({ case: subject, amounts: { [name]: own } }) => (
                <td>{own ? moneyIn(subject)(own[field]) : "No ledger"}</td>
              ))}
            </tr>
          ))}
        </Table>
      </div>
    </Section>
  );
}
