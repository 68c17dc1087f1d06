// How reliably the vices of a conversation are caught, and whether a correct agent raises a false alarm.
// node test/bench/talk.bench.mjs [seeds] [first seed] [conversations for each correct agent] [paid]
import { missesIn, runTalks, vices } from "../gallery/talk/vices.mjs";

const [seeds, first, cases] = [20, 1, 2000].map((usual, place) => Number(process.argv[2 + place] ?? usual));
const paid = process.argv[5] === "paid";
for (const role of ["cancellation", "proration"]) {
  for (const vice of Object.keys(vices)) {
    const counts = { caught: 0, right: 0 };
    for (let seed = first; seed < first + seeds; seed++) {
      const report = await runTalks({ vice, role, seed, paid });
      const misses = missesIn(vice, report);
      counts.caught += Number(report.verdict === "fail");
      counts.right += Number(misses.length === 0);
      if (misses.length > 0) console.log(`  seed ${seed}:`, ...misses);
    }
    console.log(
      `${role}, ${vice}: caught on ${counts.caught} of ${seeds} seeds, as the one right finding on ${counts.right}.`,
    );
  }
  for (const waits of cases > 0 ? [true, false] : []) {
    const { verdict, findings } = await runTalks({ role, waits, cases, seed: first });
    console.log(
      `${role}, correct, ${waits ? "asks first" : "acts at once"}: ${verdict}, ${findings.length} findings in ${cases}.`,
    );
  }
}
