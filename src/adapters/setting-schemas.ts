import * as z from "zod";

export const httpAddress = z.url({
  protocol: /^https?$/,
  error: 'must be an http or https address, such as "http://127.0.0.1:8080".',
  abort: true,
});

/** Many keys are valid names, and one pasted here would be repeated by the message that says it is not set. */
export const variableName = z
  .string()
  .regex(
    /^(?![sr]k\w*_(test|live)_|.*[A-Za-z0-9]{24})[A-Za-z_]\w*$/,
    "must name an environment variable, not hold its value.",
  );
