import { expect, test } from "vitest";
import { checkPair } from "../support/separating-sets.mjs";

// The benchmark puts 200 pairs through the same check. The last three differ in a way that few cases show.
test.each([0, 1, 2, 3, 65, 373, 448])(
  "random pair %i of policies raises exactly a smallest separating set",
  async (index) => {
    const { raised, smallest, others } = await checkPair(index);
    expect(smallest).toContain(raised);
    expect(others).toEqual([]);
  },
);
