const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const chain = (count) => times(count, (n) => ({ id: `s${n}`, work: "call", needs: n > 0 ? [`s${n - 1}`] : [] }));
const fan = (count, work = "call") => times(count, (n) => ({ id: `s${n}`, work, needs: [] }));

/** Four chains that each sleep long at a different stage, so an engine that runs stage by stage takes 2.5 times as long. */
const uneven = times(16, (n) => {
  const [branch, stage] = [n % 4, Math.floor(n / 4)];
  return { id: `s${n}`, work: "sleep", ms: branch === stage ? 1250 : 250, needs: stage > 0 ? [`s${n - 4}`] : [] };
});

export const CRITICAL_PATH_MS = 2000;
export const CONCURRENCY = 8;

/** Steps in an order that respects their needs. `call` is in process; `spawn` and `sleep` start a program. */
export const WORKLOADS = {
  chain: () => chain(1000),
  fan: () => fan(1000),
  spawn: () => fan(200, "spawn"),
  uneven: () => uneven,
  "chain of 10,000": () => chain(10_000),
};

export const argvOf = ({ work, ms }) => (work === "sleep" ? ["sleep", `${ms / 1000}`] : ["true"]);
