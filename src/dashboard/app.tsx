import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { BehestError, toBehestError } from "../core/errors.ts";
import { connected, forgetToken, request, token, Unreachable } from "./client.ts";
import { Identity, type Me, useAction, useData, useMe } from "./hooks.ts";
import { ComparePage } from "./job/compare.tsx";
import { JobPage } from "./job/page.tsx";
import { AskPage } from "./pages/ask.tsx";
import { CapabilityPage } from "./pages/capability.tsx";
import { CataloguePage } from "./pages/catalogue.tsx";
import { JobsPage, useWaitingJobs } from "./pages/jobs.tsx";
import { PlansPage, WAITING_PLANS } from "./pages/plans.tsx";
import { SignIn } from "./pages/sign-in.tsx";
import { UsagePage } from "./pages/usage.tsx";
import { findSearchBox } from "./parts/controls.tsx";
import { Icon, Logo } from "./parts/icon.tsx";
import { Empty, Loaded, Problem } from "./parts/states.tsx";
import { PlanPage } from "./plan/page.tsx";
import { go, place } from "./router.ts";
import { SchedulesPage } from "./schedule/list.tsx";
import { SchedulePage } from "./schedule/page.tsx";
import { keepScroll } from "./scroll.ts";

const SECTIONS = {
  "": "Home",
  plans: "Plans",
  jobs: "Jobs",
  schedules: "Schedules",
  usage: "Usage",
  catalogue: "Catalogue",
};

function Page({ section, id }: { section: string; id: string }) {
  const [error] = useErrorBoundary();
  if (error) return <Problem error={toBehestError(error)} />;
  if (section === "") return <AskPage />;
  if (section === "plans") return id ? <PlanPage id={id} /> : <PlansPage />;
  if (section === "jobs") return id ? <JobPage id={id} /> : <JobsPage />;
  if (section === "compare" && id) return <ComparePage id={id} />;
  if (section === "schedules") return id ? <SchedulePage name={id} /> : <SchedulesPage />;
  if (section === "catalogue") return id ? <CapabilityPage id={id} /> : <CataloguePage />;
  if (section === "usage") return <UsagePage />;
  return (
    <Empty title="There is no such page">
      <a href="#/">Go to the home page</a>
    </Empty>
  );
}

async function signOut(): Promise<void> {
  try {
    await request("session", { method: "DELETE" });
  } catch (error) {
    // The session would live on at the server, so the page must not look as if it had ended.
    if (error instanceof Unreachable)
      throw new BehestError(error.type, "You are still signed in, as the server cannot be reached.");
  }
  forgetToken();
}

function Header({ section }: { section: string }) {
  const { name, role } = useMe();
  const signingOut = useAction();
  const waiting: Record<string, number | undefined> = {
    plans: useData<unknown[]>(WAITING_PLANS, { live: true }).data?.length,
    jobs: useWaitingJobs().data?.length,
  };
  // No schedule is an agent's, so an agent cannot see them.
  const sections = Object.entries(SECTIONS).filter(([path]) => path !== "schedules" || role !== "agent");
  return (
    <header class="top">
      <a class="brand" href="#/">
        <Logo /> behest
      </a>
      <nav aria-label="Sections">
        {sections.map(([path, label]) => (
          <a key={path} href={`#/${path}`} aria-current={path === section ? "page" : undefined}>
            {label}
            {Boolean(waiting[path]) && (
              <span class="count" title="Waiting for approval">
                {waiting[path]}
              </span>
            )}
          </a>
        ))}
      </nav>
      <div class="who">
        <span>{name}</span>
        <span class="badge">{role}</span>
        <button type="button" class="quiet" onClick={() => signingOut.run(signOut)}>
          Sign out
        </button>
      </div>
      <Problem error={signingOut.error} />
    </header>
  );
}

/** The `/` key focuses the page's search box. On a page that has none, it opens the job search. */
function onSlash(event: KeyboardEvent): void {
  const typing = (event.target as Element).closest("input:not([type=checkbox]), textarea, select, dialog");
  if (event.key !== "/" || typing || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  const box = findSearchBox();
  if (box) box.focus();
  else go("jobs?search=1");
}

function Frame({ at, children }: { at: string; children: ComponentChildren }) {
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    addEventListener("keydown", onSlash);
    return () => removeEventListener("keydown", onSlash);
  }, []);
  // After navigating, move the keyboard focus to the new page, and scroll it to where it was left.
  useEffect(() => {
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
    return keepScroll();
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
    <Loaded from={useData<Me>("me", { live: true })}>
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
