import type { Finding, FindingStatus } from "../../../checks/finding.js";
import { describeStatus } from "../../wording.js";
import { capitalised } from "../format.js";
import { Badge, type Tone } from "../parts.js";

const tones: Record<FindingStatus, Tone> = {
  open: "accent",
  regressed: "bad",
  ruled: "good",
  accepted: "warn",
  fixed: "good",
  noted: "warn",
  retired: "neutral",
};

export function StatusBadge({ finding }: { finding: Pick<Finding, "status" | "inBaseline" | "lapsed"> }) {
  return (
    <Badge tone={tones[finding.status]} icon={finding.status === "fixed" ? "check" : undefined}>
      {capitalised(describeStatus(finding))}
    </Badge>
  );
}
