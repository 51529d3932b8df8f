import { useEffect } from "preact/hooks";
import { BehestError } from "../../core/errors.ts";
import { keepToken, post, request, token, wasSignedOut } from "../client.ts";
import { useAction } from "../hooks.ts";
import { Form } from "../parts/controls.tsx";
import { Logo } from "../parts/icon.tsx";
import { Notice, Problem, Waiting } from "../parts/states.tsx";
import { replace, useTitle } from "../router.ts";

/** The page that was asked for before signing in. A sign-in link opens in a tab of its own, so all tabs share it. */
const WANTED_PAGE = "behest.wanted";

function takeWantedPage(): string {
  const path = localStorage.getItem(WANTED_PAGE) ?? "";
  localStorage.removeItem(WANTED_PAGE);
  return path;
}

async function redeem(code: string): Promise<void> {
  try {
    keepToken((await post<{ token: string }>("session", { code })).token, localStorage);
  } catch (error) {
    // A link works only once. Opening it again is not an error if this browser is already signed in.
    if (!token.get()) throw error;
  } finally {
    replace(takeWantedPage());
  }
}

async function paste(fields: FormData): Promise<void> {
  const bearer = String(fields.get("token")).trim();
  if (!/^[ -~]+$/.test(bearer)) throw new BehestError("invalid_argument", "This is not a token.");
  await request("me", { bearer });
  localStorage.removeItem(WANTED_PAGE);
  keepToken(bearer, sessionStorage);
}

export function SignIn({ code }: { code: string }) {
  const { error, run } = useAction();
  const wasRefused = wasSignedOut.use();
  useTitle("Sign in");
  useEffect(() => {
    if (code) run(() => redeem(code));
    else localStorage.setItem(WANTED_PAGE, location.hash.slice("#/".length));
  }, [code]);
  if (code) return <Waiting>Signing in…</Waiting>;
  return (
    <main class="sign-in">
      <h1>
        <Logo /> Sign in to behest
      </h1>
      <div class="card padded stack">
        <Problem error={error} />
        {wasRefused && !error && (
          <Notice kind="warning">You were signed out, as your token has expired or was revoked.</Notice>
        )}
        <p>
          Run <code>behest serve --open</code> for a link that signs this browser in, or paste a token.
        </p>
        <Form submit="Sign in" hint="It is kept until this tab closes." onSubmit={paste}>
          <label class="field">
            Token
            <input name="token" type="password" required autocomplete="off" />
          </label>
        </Form>
      </div>
    </main>
  );
}
