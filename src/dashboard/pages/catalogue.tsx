import { useEffect, useMemo } from "preact/hooks";
import type { Summary } from "../../catalog/catalog.ts";
import { plural, safeText } from "../../core/text.ts";
import { namespaceOf } from "../../plan/capability.ts";
import { EFFECTS } from "../../plan/effect.ts";
import { request } from "../client.ts";
import { useAction, useData, useMe } from "../hooks.ts";
import { Filter, Search } from "../parts/controls.tsx";
import { EffectBadge } from "../parts/labels.tsx";
import { Columns, Heading, usePaged } from "../parts/layout.tsx";
import { Empty, Loaded, Problem } from "../parts/states.tsx";
import { place, withQuery } from "../router.ts";

type CatalogueRow = Summary & { enabled: boolean };

function Row({ entry: { id, description, effect, enabled }, onSwitched }: { entry: CatalogueRow; onSwitched(): void }) {
  const { isOwner } = useMe();
  const { busy, error, run } = useAction();
  const flip = () => request(`commands/${id}`, { method: "PATCH", body: { enabled: !enabled } }).then(onSwitched);
  return (
    <tr>
      <td class="main">
        {enabled ? <a href={`#/catalogue/${id}`}>{id}</a> : <span class="muted">{id}</span>}
        <small>{safeText(description)}</small>
        <Problem error={error} />
      </td>
      <td>
        <EffectBadge effect={effect} />
      </td>
      <td class="number">
        {isOwner ? (
          <button
            type="button"
            class="switch"
            role="switch"
            aria-label={id}
            aria-checked={enabled}
            aria-busy={busy}
            onClick={() => run(flip)}
          />
        ) : (
          <span class="muted">{enabled ? "on" : "off"}</span>
        )}
      </td>
    </tr>
  );
}

function Table({ entries, onSwitched }: { entries: CatalogueRow[]; onSwitched(): void }) {
  const { effect, state } = place.use().query;
  const kept = entries.filter(
    (entry) => (!effect || entry.effect === effect) && (!state || entry.enabled === (state === "on")),
  );
  const { shown, more } = usePaged(kept, 100);
  if (kept.length === 0) {
    return (
      <Empty title="No capability matches">
        <a href="#/catalogue">Clear the filters</a>
      </Empty>
    );
  }
  return (
    <>
      <table>
        <Columns of={{ [plural(kept.length, "capability", "capabilities")]: "main", Effect: "", On: "number" }} />
        <tbody>
          {shown.map((entry) => (
            <Row key={entry.id} entry={entry} onSwitched={onSwitched} />
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}

interface FoundProps {
  words: string;
  namespace?: string;
  entries: CatalogueRow[];
  onSwitched(): void;
}

/**
 * Shows the planner's own search results. Those leave out disabled capabilities, so plain text matches are listed
 * after them.
 */
function Found({ words, namespace, entries, onSwitched }: FoundProps) {
  // The filters are applied to what the search gives, so with one it must give every match.
  const { effect, state } = place.use().query;
  const hits = useData<Summary[]>(withQuery("search", { q: words, namespace, limit: effect || state ? 10_000 : 30 }));
  useEffect(hits.reload, [entries.length]);
  const byId = useMemo(() => new Map(entries.map((entry) => [entry.id, entry])), [entries]);
  const textMatches = entries.filter(({ id, description }) =>
    `${id} ${description}`.toLowerCase().includes(words.toLowerCase()),
  );
  const merged = (ranked: Summary[]) => [
    ...new Set([...ranked.flatMap(({ id }) => byId.get(id) ?? []), ...textMatches]),
  ];
  return <Loaded from={hits}>{(ranked) => <Table entries={merged(ranked)} onSwitched={onSwitched} />}</Loaded>;
}

export function CataloguePage() {
  const { q = "", namespace } = place.use().query;
  const all = useData<CatalogueRow[]>("commands?disabled=true");
  // The whole list is too long to poll. The namespaces' counts are short, and tell when it has changed.
  const counts = useData<unknown>("tree", { live: true }).data;
  useEffect(() => (counts === undefined ? undefined : all.reload()), [counts]);
  const named = (names: readonly string[]) => Object.fromEntries(names.map((name) => [name, name]));
  const namespaces = useMemo(() => named(all.data?.map(({ id }) => namespaceOf(id)) ?? []), [all.data]);
  return (
    <>
      <Heading title="Catalogue" />
      <div class="filters">
        <Search label="Search by what it does" />
        <Filter name="namespace" label="Namespace" options={{ "": "Any namespace", ...namespaces }} />
        <Filter name="effect" label="Effect" options={{ "": "Any effect", ...named(EFFECTS) }} />
        <Filter name="state" label="State" options={{ "": "On or off", on: "On", off: "Off" }} />
      </div>
      <div class="card">
        <Loaded from={all}>
          {(found) => {
            const entries = namespace ? found.filter(({ id }) => namespaceOf(id) === namespace) : found;
            const table = { entries, onSwitched: all.reload };
            return q.trim() ? <Found words={q.trim()} namespace={namespace} {...table} /> : <Table {...table} />;
          }}
        </Loaded>
      </div>
    </>
  );
}
