import { expect, test } from "vitest";
import { checkPair } from "../support/separating-sets.mjs";

// The benchmark puts 200 pairs through the same check. Pair 65 differs in rounding only on weeks of six or eight UTC days.
test.each([...Array(5).keys(), 65])(
  "random pair %i of policies raises exactly a smallest separating set",
  async (index) => {
    const { raised, smallest, others } = await checkPair(index);
    expect(smallest).toContain(raised);
    expect(others).toEqual([]);
  },
);
