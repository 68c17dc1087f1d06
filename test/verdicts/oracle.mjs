// What a run's verdict must be, from how its agents were made. It knows nothing of ledgerdiff.

/** Whether what the agents do must fail a first run. A fault is one that no billing policy gives. */
function mustFail({ habits, ruled, alone }, fault) {
  const tested = alone ? ["switch"] : ["cancel", "switch"];
  const breaksRuling = ruled !== undefined && tested.some((name) => habits[name].day !== ruled.day);
  const differ = (habit) => !alone && habits.cancel[habit] !== habits.switch[habit];
  if (breaksRuling || differ("day") || differ("rounding")) return true;

  const faulty = tested.filter((name) => fault?.agents.includes(name));
  if (faulty.length === 0) return false;
  // Two agents that agree on an amount pass, until something has been ruled.
  return faulty.length === 1 || !fault.effect.isAmount || ruled !== undefined;
}

/** `known` is what an earlier run saw and was excused, and `later` what has become of the fault since. */
export function verdictOf(story) {
  const { fault, isKnown, later, other } = story;
  if (!isKnown) return mustFail(story, fault) ? "fail" : "pass";
  const settled = {
    ...story,
    habits: { cancel: story.habits.switch, switch: story.habits.switch },
    ruled: story.ruled && story.habits.switch,
  };
  if (later === "added") return mustFail(settled, other) ? "fail" : "pass";
  return later === "worse" && mustFail(settled, fault) ? "fail" : "pass";
}
