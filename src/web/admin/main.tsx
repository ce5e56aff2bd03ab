import { render } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { call, isSignedIn, session, setToken, useAction } from "./api.js";
import { Button, Field, Form, Problem } from "./parts.js";
import { usePlace } from "./route.js";
import { Site } from "./site.js";
import { Sites } from "./sites.js";

function SignIn() {
  const action = useAction();
  async function signIn(token: string): Promise<void> {
    if (!/^[!-~]+$/.test(token)) throw new Error("A token has no spaces or accents. Copy it again.");
    await call("", { token });
    setToken(token);
  }
  return (
    <div class="card narrow">
      <Form onSubmit={(field) => action.run(() => signIn(field("token")))}>
        <h1>Sign in</h1>
        <p class="muted">
          On the server, <code>freshdex key admin</code> prints the token. It is kept until this tab closes.
        </p>
        <Field label="Admin token" name="token" secret required />
        <Problem error={action.error} />
        <Button look="primary" busy={action.busy}>
          Sign in
        </Button>
      </Form>
    </div>
  );
}

function App() {
  const [signedIn, setSignedIn] = useState(isSignedIn);
  const place = usePlace();
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => session.addEventListener("change", () => setSignedIn(isSignedIn())), []);
  useEffect(() => {
    document.title = [place.page, place.site, "Freshdex admin"].filter(Boolean).join(" · ");
    // The link that was followed may be gone, and the focus with it.
    if (document.activeElement !== document.body) return;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [signedIn, place.site, place.page, place.url]);
  return (
    <>
      <header class="top">
        <div class="row spread">
          <a class="brand" href="#sites">
            <svg viewBox="0 0 24 24" aria-hidden="true">
              <path d="M18 10.5a7.5 7.5 0 1 1-2.2-5.3M16 16l5 5M16.5 1.5v4h-4" />
            </svg>
            Freshdex
          </a>
          <nav class="row" aria-label="Server">
            {signedIn && <a href="#sites">Sites</a>}
            <a href="./">Search</a>
            {signedIn && (
              <Button look="quiet" onClick={() => setToken(null)}>
                Sign out
              </Button>
            )}
          </nav>
        </div>
      </header>
      <main ref={main} tabIndex={-1} class="stack">
        {!signedIn ? <SignIn /> : place.site ? <Site key={place.site} name={place.site} place={place} /> : <Sites />}
      </main>
    </>
  );
}

document.body.replaceChildren();
render(<App />, document.body);
