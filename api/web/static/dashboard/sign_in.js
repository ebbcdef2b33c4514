import { sentence } from "../lib/format.js";
import { useAction } from "../lib/loading.js";
import { Field, Notice } from "../lib/ui.js";
import { html, useEffect, useRef } from "../lib/view.js";
import { signIn } from "./session.js";

/** `reason` says why the last sign-in ended. */
export function SignIn({ reason, onSignedIn }) {
  const key = useRef();
  const { run, busy, error } = useAction(async () => {
    onSignedIn(await signIn(key.current.value.trim()));
  });
  useEffect(() => {
    document.title = "Sign in · Pitledger";
    key.current.focus();
  }, []);
  function submit(event) {
    event.preventDefault();
    run();
  }
  const trouble = error?.message ?? reason;
  return html`
    <main class="sign-in">
      <form class="card stack" onSubmit=${submit}>
        <div class="row"><img src="/static/icon.svg" alt="" width="34" /><h1>Sign in to Pitledger</h1></div>
        ${trouble && html`<${Notice} tone=${error ? "bad" : "warn"}>${sentence(trouble)}.<//>`}
        <${Field} label="Staff key">
          <input ref=${key} type="password" required maxlength="200" placeholder="plk_…" autocomplete="current-password" />
        <//>
        <button class="primary" aria-busy=${busy}>Sign in</button>
        <p class="muted">An admin can give you a key, or make the first with</p>
        <pre>pitledger keys create --role admin --name desk</pre>
      </form>
      <div class="row"><a href="/play">Play</a> · <a href="/docs">API</a></div>
    </main>
  `;
}
