import { defineConfig } from "vitest/config";

const shared = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // Through Vite, every import is a getter, which makes the engine several times slower. So tests get what tsc wrote.
  alias: [{ find: /^(?:\.\.\/)+src\/(.+\.js)$/, replacement: `${import.meta.dirname}/build/$1` }],
  server: { deps: { external: [/\/(build|dist)\//] } },
};
const deep = "test/**/*.deep.test.{ts,tsx}";
const inBrowser = { include: ["test/browser/**/*.test.ts"], ...shared };

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      // Files share a process, so that the engine is loaded and compiled once.
      {
        test: {
          name: "quick",
          include: ["test/**/*.test.{ts,tsx}"],
          exclude: ["test/browser/**", deep],
          isolate: false,
          ...shared,
        },
      },
      { test: { name: "deep", include: [deep], ...shared } },
      { test: { name: "browser", ...inBrowser } },
      { test: { name: "firefox", ...inBrowser, env: { TEST_BROWSER: "firefox" } } },
    ],
  },
});
