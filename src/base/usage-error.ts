/** A mistake in what the user gave us. Its message names the value, the place and the way out; commands exit 2. */
export class UsageError extends Error {
  override name = "UsageError";
}
