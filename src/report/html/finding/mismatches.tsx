import { formatMoney } from "../../../billing/money.js";
import type { Finding, Mismatch } from "../../../checks/finding.js";
import { formatCount } from "../../wording.js";
import { Table } from "../parts.js";

interface Props {
  finding: Finding;
  mismatches: Mismatch[];
  /** Absent in a file, which has no other pages. */
  caseHref?: (caseNumber: number) => string;
}

export function MismatchTable({ finding, mismatches, caseHref }: Props) {
  const effect = ({ gap, currency }: Mismatch) => {
    if (gap === 0) return <span class="muted">–</span>;
    const decimals = finding.stake.find((stake) => stake.currency === currency)?.decimals;
    return `${gap > 0 ? "Gains" : "Loses"} ${formatMoney(Math.abs(gap), currency, decimals)}`;
  };
  return (
    <Table headings={["Case", "When", "#The customer"]}>
      {mismatches.map((mismatch) => {
        const name = `Case ${formatCount(mismatch.caseNumber)}`;
        return (
          <tr class={caseHref && "linked"}>
            <th scope="row" class="nowrap">
              {caseHref ? (
                <a class="row-link" href={caseHref(mismatch.caseNumber)}>
                  {name}
                </a>
              ) : (
                name
              )}
            </th>
            <td>
              Day {mismatch.day} of {mismatch.cycleDays}
            </td>
            <td class="number">{effect(mismatch)}</td>
          </tr>
        );
      })}
    </Table>
  );
}
