import { quoted } from "../../checks/talk/posted.js";
import { isCarriedOut, repeatsIn, type Talk } from "../../world/talk/record.js";
import { note, problem, type Remark } from "./remark.js";

/** What keeps the worked example's conversation from having amounts to check. */
export function diagnoseTalk(talk: Talk): Remark[] {
  if (isCarriedOut(talk)) return [];
  if (repeatsIn(talk).length > 0)
    return [
      problem("It posted in more than one turn."),
      note("Return entries or amounts only in the turn in which they are posted. Even amounts of 0 count as acting."),
    ];
  return [
    problem(`It posted nothing, and last said ${quoted(talk.turns.at(-1)?.text ?? "")}`),
    note('In the turn in which it acts, return the entries or amounts beside "text", or post them with post_entries.'),
  ];
}
