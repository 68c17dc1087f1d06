import { expect, test } from "vitest";
import { checkPair, forms } from "../support/separating-sets.mjs";

// The benchmark puts 200 pairs through the same check. The last three differ in a way that few cases show.
test.each([0, 1, 2, 3, 65, 373, 448])(
  "random pair %i of policies raises exactly a smallest separating set",
  async (index) => {
    const { raised, smallest, others } = await checkPair(index);
    expect(smallest).toContain(raised);
    expect(others).toEqual([]);
  },
);

test.each(["net", "floored"])("so does a pair whose answers are in the form %s", async (form) => {
  const { raised, smallest, others } = await checkPair(1, forms[form]);
  expect(smallest).toContain(raised);
  expect(others).toEqual([]);
});
