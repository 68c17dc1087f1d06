import type { Finding } from "../../../checks/finding.js";
import { isOfWording } from "../../../checks/talk/wording.js";
import { awaitsRuling } from "../../../report/finding-view.js";
import { Fold, Section } from "../../../report/html/parts.js";
import { can, type Principal } from "../../services.js";
import { paths } from "../paths.js";
import { RulingForm } from "./form.js";

type Props = Parameters<typeof RulingForm>[0] & { principal: Principal | undefined };

function advice({ property, status, kind, agent = "the agent", dimension, asIf }: Finding): string {
  if (isOfWording(property)) return "This is a guess from wording, and fails no run. Read the sentence in its context.";
  if (status === "fixed")
    return "Its stored cases were run again and passed. It returns to the inbox if it comes back.";
  if (status === "retired")
    return "The ruling, agent, feature or comparison that it was about is gone, so it fails no run.";
  if (status === "ruled") return "This has been ruled on. Every run holds the agents to the ruling.";
  if (status === "accepted") return "It fails no run until the acceptance ends, or it grows.";
  if (kind === "question") return "Which answer is right? Later runs will enforce it.";
  if (kind === "shared") return "Is it intended? Later runs will hold the agents to your answer.";
  if (kind === "unexplained" && asIf) return `Is it intended? If not, an engineer needs to fix ${agent}.`;
  if (kind === "unexplained") return "Which agent is right? Later runs will check it.";
  return `An engineer needs to fix ${agent}. Until then you can accept it${dimension ? ", or change the ruling" : ""}.`;
}

/** The form, or why this visitor doesn't get it. Once nothing is left to decide, it is folded away. */
export function RulingPanel({ principal, ...form }: Props) {
  const { current, services, attempt } = form;
  const { finding } = current;
  const pending = awaitsRuling(finding);
  return (
    <Section id="rule" title={pending ? "Make a ruling" : "Nothing to decide"} note={advice(finding)}>
      {!can(principal, "rule") ? (
        <p class="card padded">
          {principal?.authenticated
            ? "Your token can read, but not rule. "
            : services.config.service.secondApproval && "Rulings here need a second person's approval, and so a name. "}
          <a href={paths.signIn(paths.current(current))}>Sign in with a token that can rule.</a>
        </p>
      ) : pending || attempt ? (
        <div class="card padded">
          <RulingForm {...form} />
        </div>
      ) : (
        <Fold summary="Make a new ruling">
          <div class="padded">
            <RulingForm {...form} />
          </div>
        </Fold>
      )}
    </Section>
  );
}
