import { useEffect } from "preact/hooks";
import { BehestError } from "../../core/errors.ts";
import { keepToken, post, request, token } from "../client.ts";
import { useAction } from "../hooks.ts";
import { Form } from "../parts/controls.tsx";
import { Logo } from "../parts/icon.tsx";
import { Problem, Waiting } from "../parts/states.tsx";
import { replace, useTitle } from "../router.ts";

async function redeem(code: string): Promise<void> {
  try {
    keepToken((await post<{ token: string }>("session", { code })).token, localStorage);
  } catch (error) {
    // A link works only once. Opening it again is not an error if this browser is already signed in.
    if (!token.get()) throw error;
  } finally {
    replace("");
  }
}

async function paste(fields: FormData): Promise<void> {
  const bearer = String(fields.get("token")).trim();
  if (!/^[ -~]+$/.test(bearer)) throw new BehestError("invalid_argument", "This is not a token.");
  await request("me", { bearer });
  keepToken(bearer, sessionStorage);
}

export function SignIn({ code }: { code: string }) {
  const { error, run } = useAction();
  useTitle("Sign in");
  useEffect(() => {
    if (code) run(() => redeem(code));
  }, [code]);
  if (code) return <Waiting>Signing in…</Waiting>;
  return (
    <main class="sign-in">
      <h1>
        <Logo /> Sign in to behest
      </h1>
      <div class="card padded stack">
        <Problem error={error} />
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
