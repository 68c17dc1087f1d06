#!/usr/bin/env node
import { exitCodeOf, exitCodes } from "./exit.js";
import { createProgram } from "./program.js";
import { tuneEngine } from "./tune-engine.js";

tuneEngine();

const streams = [process.stdout, process.stderr];
const writers = streams.map((stream) => stream.write.bind(stream));
let isAccountedFor = false;

process.on("uncaughtException", (error) => {
  isAccountedFor = true;
  process.exit(exitCodeOf(error));
});
// A user's code that runs in this process may call `process.exit`, or await something that never comes.
process.on("exit", (code) => {
  if (isAccountedFor || code > 128) return;
  console.error("ledgerdiff was ended before it finished. Does the configuration exit, or wait for ever?");
  process.exitCode = exitCodes.inconclusive;
});
for (const stream of streams) {
  // A reader such as `head` may leave early, which changes no verdict.
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = exitCodeOf(error);
}
isAccountedFor = true;
// The configuration may have left a timer or a connection open.
await Promise.all(writers.map((write) => new Promise((flushed) => write("", flushed))));
process.exit();
