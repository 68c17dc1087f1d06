import { formatMoney } from "../../../ledger/money.js";
import type { Finding, Stake } from "../../../observations/finding.js";
import { counted, stakesOf } from "../../wording.js";
import { Section, Table } from "../parts.js";

const money = (amount: number, { currency, decimals }: Stake) => formatMoney(amount, currency, decimals);

/** Currencies are never converted, so none is larger than another: this one simply goes first. */
const FIRST_CURRENCY = "USD";

/** One figure to stand for the stake, with who loses it and what it leaves out. */
export function headlineStake(finding: Pick<Finding, "stake">) {
  const [first, ...others] = stakesOf(finding, FIRST_CURRENCY);
  if (!first) return undefined;
  const { customerLoses, businessLoses } = first;
  return {
    amount: money(customerLoses + businessLoses, first),
    who: customerLoses === 0 ? "the business loses" : businessLoses === 0 ? "customers lose" : "both sides lose",
    more: others.length > 0 ? `+ ${counted(others.length, "more currency", "more currencies")}` : undefined,
  };
}

export function StakeTable({ finding }: { finding: Finding }) {
  const stakes = stakesOf(finding, FIRST_CURRENCY);
  if (stakes.length === 0) return null;
  const premise = finding.stakeAgent ? `If ${finding.stakeAgent} is wrong. ` : "";
  return (
    <Section
      title="Money at stake"
      note={`${premise}Summed over the test cases, whose prices can be extreme, and not over your real customers. One case can count toward several findings, so don't add them up.`}
    >
      <div class="card">
        <Table headings={["Currency", "#Customers lose", "#The business loses"]}>
          {stakes.map((stake) => (
            <tr>
              <th scope="row">{stake.currency}</th>
              {[stake.customerLoses, stake.businessLoses].map((amount) => (
                <td class="number">{amount > 0 ? money(amount, stake) : <span class="muted">–</span>}</td>
              ))}
            </tr>
          ))}
        </Table>
      </div>
    </Section>
  );
}
