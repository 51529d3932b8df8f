import { loopback } from "./sandbox.ts";

/** A chat completion whose content is this text, or this value as JSON. */
export const completion = (content, choice = {}) => ({
  choices: [
    {
      message: { role: "assistant", content: typeof content === "string" ? content : JSON.stringify(content) },
      finish_reason: "stop",
      ...choice,
    },
  ],
  usage: { prompt_tokens: 100, completion_tokens: 10 },
});

/** A reply that is an HTTP error. */
export const failure =
  (status, body, headers = {}) =>
  (_request, response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

/**
 * A scripted OpenAI-compatible endpoint, which gives its replies in turn and then repeats the last.
 * A reply is the content, or a function of the request's body and the response that gives the whole answer.
 */
export async function scriptedModel(...replies) {
  const bodies = [];
  const { url, requests } = await loopback((request, response) => {
    const body = JSON.parse(request.body);
    const reply = replies[Math.min(bodies.length, replies.length - 1)];
    bodies.push(body);
    return typeof reply === "function" ? reply(body, response) : completion(reply);
  });
  return {
    url: `${url}/v1`,
    env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: "scripted" },
    requests,
    bodies,
    /** The text of one request's messages; by default the last request's. */
    prompt: (at = -1) =>
      bodies
        .at(at)
        .messages.map(({ content }) => content)
        .join("\n"),
  };
}
