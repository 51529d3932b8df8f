export const PLAN = {
  steps: [
    { id: "said", use: "demo.say", with: { text: "one line" } },
    { id: "count", use: "text.count", with: { text: "${{ steps.said.output }}" } },
  ],
};

export const KNOWN_REQUEST = "say one line and count its words";
const PHRASE = "list the files in this folder";
const WORDS = "list the open orders of a store";

let asked = 0;
/** A request that was never made before, so that it cannot be recalled. */
const newRequest = () => `say something about the orders of store ${++asked}`;

/**
 * What is timed: each as a command line and, where it has one, as a call of the library. Both are given the ids of a
 * stored plan and a job. `target` is in starts of a bare Node, and `planner` is who must have drafted the plan.
 */
export const OPERATIONS = [
  { name: "--version", target: 2.5, argv: () => ["--version"] },
  { name: "--help", target: 2.5, argv: () => ["--help"] },
  { name: "jobs list", target: 2.5, argv: () => ["jobs", "list"], call: (behest) => behest.jobs.list() },
  { name: "inspect", target: 2.5, argv: () => ["inspect", "git.log"], call: (behest) => behest.inspect("git.log") },
  { name: "search", target: 2, argv: () => ["search", WORDS], call: (behest) => behest.search(WORDS) },
  {
    name: "a wrapped echo",
    target: 3,
    argv: () => ["demo", "say", "--text", "hello"],
    call: (behest) => behest.run("demo.say", { text: "hello" }),
  },
  {
    name: "execute",
    target: 5,
    argv: ({ plan }) => ["execute", plan],
    call: (behest, { plan }) => behest.execute(plan),
  },
  {
    name: "ask, by recall",
    target: 5,
    planner: "recall",
    argv: () => ["ask", KNOWN_REQUEST],
    call: (behest) => behest.ask(KNOWN_REQUEST),
  },
  {
    name: "ask, with no model",
    target: 5,
    planner: "phrase",
    argv: () => ["ask", PHRASE],
    call: (behest) => behest.ask(PHRASE),
  },
  {
    name: "ask, with a model that answers at once",
    target: 7,
    planner: "model",
    argv: () => ["ask", newRequest()],
    call: (behest) => behest.ask(newRequest()),
  },
  { name: "list git", argv: () => ["list", "git"], call: (behest) => behest.list("git") },
  { name: "plans list", argv: () => ["plans", "list"], call: (behest) => behest.plans.list() },
  {
    name: "plans show",
    argv: ({ plan }) => ["plans", "show", plan],
    call: (behest, { plan }) => behest.plans.show(plan),
  },
  { name: "jobs show", argv: ({ job }) => ["jobs", "show", job], call: (behest, { job }) => behest.jobs.show(job) },
  { name: "search, for people", argv: () => ["search", WORDS, "--human"] },
  { name: "a wrapped echo, for people", argv: () => ["demo", "say", "--text", "hello", "--human"] },
];
