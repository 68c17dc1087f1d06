// How often the questions raised for a random pair of policies are exactly a smallest separating set.
// node test/bench/questions.bench.mjs [pairs] [first pair] [ledger | net | floored]
import { checkPair, forms } from "../support/separating-sets.mjs";

const pairs = Number(process.argv[2] ?? 200);
const first = Number(process.argv[3] ?? 0);
let exact = 0;
for (let index = first; index < first + pairs; index++) {
  const { raised, smallest, others } = await checkPair(index, forms[process.argv[4] ?? "ledger"]);
  if (smallest.includes(raised) && others.length === 0) exact++;
  else
    console.log(`Pair ${index}: raised [${raised}] where the smallest sets are [${smallest.join("] [")}]`, ...others);
}
console.log(`${exact} of ${pairs} pairs raised exactly a smallest separating set, and nothing else.`);
