import { ROLES } from "../../plan/actor.ts";
import { choice, type InputsOf, text } from "../inputs.ts";
import { operation } from "../operation.ts";

export const tokensOperations = {
  create: operation({
    summary: "Create a token, and show it this once",
    role: "owner",
    args: [text("name", "who the log says is acting")],
    options: [
      choice(ROLES)("role", "what it may do (default: agent, or webhook with a plan)"),
      text("plan", "make it a webhook's, which starts this named plan and nothing else", { label: "name" }),
      text("expires", "such as 12h or 30d (default: never)", { label: "duration" }),
    ],
    http: [{ at: "POST /api/tokens" }],
  }),
  list: operation({
    summary: "List the tokens, and the browsers that are signed in",
    role: "owner",
    http: [{ at: "GET /api/tokens" }],
  }),
  revoke: operation({
    summary: "End a token at once; `dashboard` signs every browser out",
    role: "owner",
    args: [text("name")],
    http: [{ at: "DELETE /api/tokens/:name" }],
  }),
  invite: operation({ summary: "Make a code that signs one browser in as the owner, once", role: "owner" }),
  signIn: operation({
    summary: "Exchange a sign-in link's code for a session's token",
    role: "anyone",
    args: [text("code")],
  }),
  signOut: operation({ summary: "End a browser's session", role: "viewer", args: [text("token")] }),
};

export type TokensInputs = InputsOf<typeof tokensOperations>;
