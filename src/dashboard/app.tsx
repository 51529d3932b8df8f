import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { toBehestError } from "../core/errors.ts";
import type { PlanSummary } from "../store/plans.ts";
import { connected, forgetToken, request, token } from "./client.ts";
import { Identity, type Me, useData, useMe } from "./hooks.ts";
import { JobPage } from "./job/page.tsx";
import { AskPage } from "./pages/ask.tsx";
import { CapabilityPage } from "./pages/capability.tsx";
import { CataloguePage } from "./pages/catalogue.tsx";
import { JobsPage } from "./pages/jobs.tsx";
import { PlansPage, WAITING } from "./pages/plans.tsx";
import { SignIn } from "./pages/sign-in.tsx";
import { UsagePage } from "./pages/usage.tsx";
import { Icon, Logo } from "./parts/icon.tsx";
import { Empty, Loaded, Problem } from "./parts/states.tsx";
import { PlanPage } from "./plan/page.tsx";
import { go, place } from "./router.ts";

const SECTIONS = { "": "Home", plans: "Plans", jobs: "Jobs", usage: "Usage", catalogue: "Catalogue" };

function Page({ section, id }: { section: string; id: string }) {
  const [error] = useErrorBoundary();
  if (error) return <Problem error={toBehestError(error)} />;
  if (section === "") return <AskPage />;
  if (section === "plans") return id ? <PlanPage id={id} /> : <PlansPage />;
  if (section === "jobs") return id ? <JobPage id={id} /> : <JobsPage />;
  if (section === "catalogue") return id ? <CapabilityPage id={id} /> : <CataloguePage />;
  if (section === "usage") return <UsagePage />;
  return (
    <Empty title="There is no such page">
      <a href="#/">Go to the home page</a>
    </Empty>
  );
}

async function signOut(): Promise<void> {
  await request("session", { method: "DELETE" }).catch(() => {});
  forgetToken();
}

function Header({ section }: { section: string }) {
  const { name, role } = useMe();
  const waiting = useData<PlanSummary[]>(WAITING, { live: true }).data?.length ?? 0;
  return (
    <header class="top">
      <a class="brand" href="#/">
        <Logo /> behest
      </a>
      <nav aria-label="Sections">
        {Object.entries(SECTIONS).map(([path, label]) => (
          <a key={path} href={`#/${path}`} aria-current={path === section ? "page" : undefined}>
            {label}
            {path === "plans" && waiting > 0 && (
              <span class="count" title="Waiting for approval">
                {waiting}
              </span>
            )}
          </a>
        ))}
      </nav>
      <div class="who">
        <span>{name}</span>
        <span class="badge">{role}</span>
        <button type="button" class="quiet" onClick={signOut}>
          Sign out
        </button>
      </div>
    </header>
  );
}

const searchBox = () => document.querySelector<HTMLElement>("input[type=search]");

/** The `/` key focuses the page's search box. On a page that has none, it opens the job search. */
function onSlash(event: KeyboardEvent): void {
  const typing = (event.target as Element).closest("input:not([type=checkbox]), textarea, select, dialog");
  if (event.key !== "/" || typing || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  if (searchBox()) searchBox()?.focus();
  else go("jobs?search=1");
}

function Frame({ at, children }: { at: string; children: ComponentChildren }) {
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    addEventListener("keydown", onSlash);
    return () => removeEventListener("keydown", onSlash);
  }, []);
  // After navigating, scroll to the top and move the keyboard focus to the new page.
  useEffect(() => {
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [at]);
  return (
    <main ref={main} tabIndex={-1}>
      {children}
    </main>
  );
}

function SignedIn() {
  const { section, id } = place.use();
  const at = `${section}/${id}`;
  return (
    <Loaded from={useData<Me>("me")}>
      {(me) => (
        <Identity.Provider value={me}>
          <Header section={section} />
          <Frame at={at}>
            <Page key={at} section={section} id={id} />
          </Frame>
        </Identity.Provider>
      )}
    </Loaded>
  );
}

function Connection() {
  return connected.use() ? null : (
    <p class="offline" role="alert">
      <Icon name="running" /> Disconnected. What you see may be out of date. Trying again…
    </p>
  );
}

export function App() {
  const { section, id } = place.use();
  const bearer = token.use();
  const code = section === "signin" ? id : "";
  return (
    <>
      {bearer && !code ? <SignedIn key={bearer} /> : <SignIn code={code} />}
      {bearer && <Connection />}
    </>
  );
}
