/** How providers say that the money has run out, often under the status of a rate limit. */
export const NO_CREDIT = /insufficient_quota|billing_hard_limit|credit balance is too low|PerDay/;

/** How Groq, Ollama and llama.cpp say that they can't read what the model wrote. The last two say it with a 500. */
export const BAD_CALL = /tool_use_failed|output_parse_failed|error parsing tool call|Failed to parse (input|tool call)/;
