import type { Command } from "commander";
import { BehestError } from "../../core/errors.ts";
import type { Endpoint } from "../../home/config.ts";
import { storeSecrets } from "../../home/dotenv.ts";
import type { Home } from "../../home/home.ts";
import { modelEndpoint, OPENAI } from "../../model/endpoint.ts";
import { action, type Cli } from "../action.ts";
import { color, oneLine, safeText, say } from "../views/text.ts";

interface Flags {
  baseUrl?: string;
  name?: string;
  apiKeyEnv?: string;
}

const PROVIDERS: Record<string, Endpoint> = {
  OpenAI: { base_url: OPENAI, api_key_env: "OPENAI_API_KEY" },
  Anthropic: { base_url: "https://api.anthropic.com/v1", api_key_env: "ANTHROPIC_API_KEY" },
  Gemini: { base_url: "https://generativelanguage.googleapis.com/v1beta/openai", api_key_env: "GEMINI_API_KEY" },
  OpenRouter: { base_url: "https://openrouter.ai/api/v1", api_key_env: "OPENROUTER_API_KEY" },
  Groq: { base_url: "https://api.groq.com/openai/v1", api_key_env: "GROQ_API_KEY" },
  DeepSeek: { base_url: "https://api.deepseek.com", api_key_env: "DEEPSEEK_API_KEY" },
  Ollama: { base_url: "http://localhost:11434/v1" },
  "llama.cpp": { base_url: "http://localhost:8080/v1" },
  "LM Studio": { base_url: "http://localhost:1234/v1" },
  vLLM: { base_url: "http://localhost:8000/v1" },
  "Azure or another": {},
};

const output = process.stderr;

/** A prompt gives a symbol when the person backs out of it. */
async function replyTo<Reply>(prompt: Promise<Reply>): Promise<Exclude<Reply, symbol>> {
  const given = await prompt;
  if (typeof given === "symbol") throw new BehestError("cancelled", "Nothing was changed.");
  return given as Exclude<Reply, symbol>;
}

const answer = async (prompt: Promise<string | symbol>): Promise<string> => ((await replyTo(prompt)) ?? "").trim();

/** A model that runs on this machine, if the person agrees to a look and then chooses one. */
async function chooseLocalModel(home: Home): Promise<Endpoint | undefined> {
  const { confirm, select } = await import("@clack/prompts");
  const { localServers, modelsAt } = await import("../../model/local-servers.ts");
  const servers = localServers(home);
  const places = servers.map(({ program, base_url }) => `${program} at ${base_url}`);
  const message = oneLine(`Look for ${places.join(" and ")}?`);
  if (!(await replyTo(confirm({ message, initialValue: false, output })))) return undefined;

  const names = await Promise.all(servers.map((server) => modelsAt(home, server)));
  const found = servers.flatMap(({ program, base_url }, at) =>
    (names[at] ?? []).map((name) => ({ value: { base_url, name }, label: oneLine(`${name} (${program})`) })),
  );
  if (found.length === 0) return void say("Neither answered with a model.");
  const options = [...found, { value: null, label: "Another" }];
  return (await replyTo(select<Endpoint | null>({ message: "Which model?", options, output }))) ?? undefined;
}

async function interview(home: Home): Promise<Endpoint> {
  const local = await chooseLocalModel(home);
  if (local) return local;
  const { password, select, text } = await import("@clack/prompts");
  const options = Object.keys(PROVIDERS).map((value) => ({ value }));
  const known = PROVIDERS[await answer(select({ message: "Who serves the model?", options, output }))] ?? {};
  const isUrl = (url = "") => (/^https?:/.test(url) && URL.canParse(url) ? undefined : "Write it in full, with http.");
  const base_url = known.api_key_env
    ? (known.base_url as string)
    : await answer(text({ message: "Its address", initialValue: known.base_url, validate: isUrl, output }));
  const isGiven = (name = "") => (name.trim() ? undefined : "Name one.");
  const name = await answer(text({ message: "The model's name", validate: isGiven, output }));
  if (known.base_url && (!known.api_key_env || home.variable(known.api_key_env))) return { ...known, base_url, name };

  // A variable named after the host keeps this key from going anywhere else.
  const variable = known.api_key_env ?? `KEY_FOR_${new URL(base_url).host.toUpperCase().replace(/\W+/g, "_")}`;
  const key = await answer(password({ message: `Its key, to keep in ${home.file(".env")} (Enter for none)`, output }));
  if (key) storeSecrets(home, { [variable]: key });
  return { base_url, name, api_key_env: key ? variable : known.api_key_env };
}

export async function setUpModel({ behest, interactive }: Cli, { baseUrl, name, apiKeyEnv }: Flags) {
  const { home } = behest.context;
  if (!name && (baseUrl || apiKeyEnv || !interactive)) {
    throw new BehestError("invalid_argument", "The model has no name.", {
      suggestion: "Give --name, with --base-url and --api-key-env as needed, or run this alone at a terminal.",
    });
  }
  const chosen = name ? { base_url: baseUrl ?? OPENAI, name, api_key_env: apiKeyEnv } : await interview(home);
  // Embeddings that shared the old address stay there, and so does its key.
  const { embeddings, base_url = OPENAI, api_key_env } = home.config.model ?? {};
  const own = typeof embeddings === "string" ? { name: embeddings } : embeddings;
  const moved = base_url !== chosen.base_url;
  const kept = moved
    ? { embeddings: own && !own.base_url ? { base_url, api_key_env, ...own } : own }
    : home.config.model;
  const variable = chosen.api_key_env ?? (moved ? undefined : api_key_env);
  await home.setConfig(["model"], { ...kept, ...chosen, api_key_env: variable });
  if (home.variable("OPENAI_BASE_URL")) home.notify("OPENAI_BASE_URL is set, and overrides config.yaml.");

  const { ok, detail } = await behest.planner.testModel();
  const { api_key, ...endpoint } = modelEndpoint(home) ?? {};
  if (ok) return { ...endpoint, detail };
  throw new BehestError("config_error", `The model is saved, but its test failed. ${detail}`, {
    suggestion: "Correct that, and run `behest doctor`.",
    data: endpoint,
  });
}

export const showSetUp = ({ detail }: { detail: string }): string => `${color.green("✓")} ${safeText(detail)}`;

export const model = (command: Command) =>
  command
    .option("--base-url <url>", "an OpenAI-compatible address; by default OpenAI's")
    .option("--name <name>", "the model's name there")
    .option("--api-key-env <variable>", "the variable that holds its key; OPENAI_API_KEY only for OpenAI")
    .action(action(setUpModel, showSetUp));
