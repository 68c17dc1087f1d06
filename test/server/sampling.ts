/** For property tests. To look further: RUNS=1000 SEED=2 */
export const sampling = (runs) => ({ seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? runs) });
