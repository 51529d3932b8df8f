import { useState } from "preact/hooks";
import { showDuration } from "../../core/text.ts";
import type { jobStatistics } from "../../engine/audit.ts";
import { useData } from "../hooks.ts";
import { Filter } from "../parts/controls.tsx";
import { number } from "../parts/labels.tsx";
import { Card, Facts, Heading, usePaged } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { place, withQuery } from "../router.ts";
import { SPANS } from "./jobs.tsx";

type Statistics = ReturnType<typeof jobStatistics>;
type Tally = Statistics["capabilities"][number];

const percent = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 3 }).format;

/** A call whose runner was killed has no known duration. */
const showTime = (ms: number | null): string => (ms === null ? "–" : showDuration(ms));

interface Measure {
  /** What the column is sorted by. */
  rank(tally: Tally): number;
  show(tally: Tally): string;
  class?: string;
}

const failureRate = ({ failed, calls }: Tally): number => failed / calls;

const MEASURES: Record<string, Measure> = {
  Calls: { rank: ({ calls }) => calls, show: ({ calls }) => number(calls) },
  "Failure rate": { rank: failureRate, show: (tally) => percent(failureRate(tally)) },
  Unknown: { rank: ({ unknown }) => unknown, show: ({ unknown }) => number(unknown), class: "extra" },
  Median: { rank: ({ median_ms }) => median_ms ?? 0, show: ({ median_ms }) => showTime(median_ms), class: "extra" },
  "95th percentile": { rank: ({ p95_ms }) => p95_ms ?? 0, show: ({ p95_ms }) => showTime(p95_ms), class: "extra" },
};

function Capabilities({ tallies, since }: { tallies: Tally[]; since?: string }) {
  const [order, setOrder] = useState("Calls");
  const rank = (tally: Tally) => MEASURES[order]?.rank(tally) ?? 0;
  const { shown, more } = usePaged(
    tallies.toSorted((a, b) => rank(b) - rank(a)),
    50,
  );
  const most = tallies[0]?.calls ?? 1;
  const width = (calls: number) => ({ width: `${(100 * calls) / most}%` });
  return (
    <Card title="By capability" aside={<span class="muted">Each attempt is a call</span>}>
      <table class="usage">
        <thead>
          <tr>
            <th>Capability</th>
            <td class="extra" />
            {Object.entries(MEASURES).map(([label, measure]) => (
              <th
                key={label}
                class={`number ${measure.class ?? ""}`}
                aria-sort={label === order ? "descending" : undefined}
              >
                <button type="button" class="link" onClick={() => setOrder(label)}>
                  {label}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((tally) => (
            <tr key={tally.id}>
              <td class="main">
                <a href={`#/${withQuery("jobs", { capability: tally.id, since })}`}>{tally.id}</a>
                <small class="narrow">
                  median {showTime(tally.median_ms)}, 95th {showTime(tally.p95_ms)}
                  {tally.unknown > 0 && `, ${number(tally.unknown)} unknown`}
                </small>
              </td>
              <td class="extra chart">
                <div class="meter">
                  <i style={width(tally.calls - tally.failed - tally.unknown)} />
                  <i class="is-unknown" style={width(tally.unknown)} />
                  <i class="is-failed" style={width(tally.failed)} />
                </div>
              </td>
              {Object.entries(MEASURES).map(([label, measure]) => (
                <td key={label} class={`number ${measure.class ?? ""}`}>
                  {measure.show(tally)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </Card>
  );
}

function totalsOf({ jobs, statuses, median_ms, p95_ms, model }: Statistics) {
  const ended = jobs - statuses.running - statuses.waiting;
  return {
    Jobs: number(jobs),
    Succeeded: ended > 0 ? percent(statuses.succeeded / ended) : "–",
    Failed: number(statuses.failed),
    "Median job": showTime(median_ms),
    "95th percentile": showTime(p95_ms),
    "Model tokens": model && number(model.prompt_tokens + model.completion_tokens),
  };
}

export function UsagePage() {
  // "All time" has to read every job, so the page starts with the last week.
  const { since: span = "7d" } = place.use().query;
  const since = span === "all" ? undefined : span;
  const usage = useData<Statistics>(withQuery("jobs/stats", { since }));
  return (
    <>
      <Heading title="Usage">
        <Filter name="since" label="Time" fallback="7d" options={{ ...SPANS, all: "All time" }} />
      </Heading>
      <div class="stack wide" aria-busy={usage.stale}>
        <Loaded from={usage}>
          {(found) =>
            found.jobs === 0 ? (
              <div class="card">
                <Empty title="No jobs in this time">Calls, failures and durations appear once something has run.</Empty>
              </div>
            ) : (
              <>
                <Facts class="tiles" of={totalsOf(found)} />
                <Capabilities tallies={found.capabilities} since={since} />
              </>
            )
          }
        </Loaded>
      </div>
    </>
  );
}
