# Tests the checked-out code on a few hundred cases, under the service's rulings.
# A pull request fails only on what main doesn't already have. A push to main keeps that baseline current.
name: ledgerdiff
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  quick:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22, cache: npm }
      - run: npm ci
      - run: >-
          npx ledgerdiff run default --cases 300 --seed 1 --publish "$LEDGERDIFF_URL"
          --junit ledgerdiff.xml --markdown "$GITHUB_STEP_SUMMARY"
        env:
          LEDGERDIFF_URL: ${{ vars.LEDGERDIFF_URL }}
          LEDGERDIFF_TOKEN: ${{ secrets.LEDGERDIFF_TOKEN }}
      - if: always()
        uses: actions/upload-artifact@v4
        with: { name: ledgerdiff, path: ledgerdiff.xml }
