import { formatMoney } from "../../../billing/money.js";
import type { Finding, Stake } from "../../../checks/finding.js";
import { counted, describeGap, stakesOf } from "../../wording.js";
import { Section, Table } from "../parts.js";

const money = (amount: number, { currency, decimals }: Stake) => formatMoney(amount, currency, decimals);

/** Currencies are never converted, so none is larger than another: this one simply goes first. */
const FIRST_CURRENCY = "USD";

/**
 * The gap on one case comes first. The sum depends on how many cases were run and on their prices, which in generated
 * cases are often extreme.
 */
export function headlineStake(finding: Pick<Finding, "stake" | "stakeAgent" | "largest">) {
  const { stakeAgent } = finding;
  const stakes = stakesOf(finding, FIRST_CURRENCY);
  const [first, ...others] = stakes;
  if (!first) return undefined;
  const never = (side: "customerLoses" | "businessLoses") => stakes.every((stake) => stake[side] === 0);
  const who = never("customerLoses")
    ? "the business loses"
    : never("businessLoses")
      ? "customers lose"
      : "either side can lose";
  return {
    gap: describeGap(finding) ?? "The smallest coin",
    who: stakeAgent ? `${who}, if ${stakeAgent} is wrong` : who,
    sum: money(first.customerLoses + first.businessLoses, first),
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
      note={`${premise}Summed over the cases that were run. Generated cases have extreme prices, and say nothing of your revenue. One case can count toward several findings, so don't add them up.`}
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
