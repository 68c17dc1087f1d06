export interface Preset {
  /** Absent where each customer has an address of their own. */
  baseURL?: string;
  /** Absent for a server that needs no key. */
  apiKeyEnv?: string;
  /** The provider's id in the price list. Absent where the list can't know: a server of one's own. */
  priceList?: string;
  api?: "responses";
  /** Fields of its own replies that it refuses to be sent back. */
  unechoed?: string[];
  /** It refuses a tool whose schema gives a field a list of types. */
  singleTypes?: true;
  /** It counts a stream's tokens unasked, and refuses to be asked. */
  countsStreams?: true;
}

export const presets = {
  // The current reasoning models of these two take tools only through Responses.
  openai: { baseURL: "https://api.openai.com/v1", apiKeyEnv: "OPENAI_API_KEY", priceList: "openai", api: "responses" },
  azure: { priceList: "azure", api: "responses" },
  anthropic: { baseURL: "https://api.anthropic.com/v1", apiKeyEnv: "ANTHROPIC_API_KEY", priceList: "anthropic" },
  gemini: {
    baseURL: "https://generativelanguage.googleapis.com/v1beta/openai",
    apiKeyEnv: "GEMINI_API_KEY",
    priceList: "google",
    singleTypes: true,
  },
  mistral: {
    baseURL: "https://api.mistral.ai/v1",
    apiKeyEnv: "MISTRAL_API_KEY",
    priceList: "mistral",
    unechoed: ["reasoning_content"],
    countsStreams: true,
  },
  groq: { baseURL: "https://api.groq.com/openai/v1", apiKeyEnv: "GROQ_API_KEY", priceList: "groq" },
  deepseek: { baseURL: "https://api.deepseek.com", apiKeyEnv: "DEEPSEEK_API_KEY", priceList: "deepseek" },
  openrouter: { baseURL: "https://openrouter.ai/api/v1", apiKeyEnv: "OPENROUTER_API_KEY", priceList: "openrouter" },
  ollama: { baseURL: "http://localhost:11434/v1" },
  vllm: { baseURL: "http://localhost:8000/v1" },
  "llama.cpp": { baseURL: "http://localhost:8080/v1" },
} satisfies Record<string, Preset>;

export type PresetName = keyof typeof presets;
export const presetNames = Object.keys(presets) as PresetName[];
