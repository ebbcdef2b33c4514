import { useLoad } from "../lib/loading.js";
import { Loaded } from "../lib/ui.js";
import { html, render, useState } from "../lib/view.js";
import { resume, session, signIn } from "./session.js";
import { Shell } from "./shell.js";
import { SignIn } from "./sign_in.js";

/** A sign-in link has its key after the #, which no server or proxy is ever sent. */
async function begin() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return { me: await resume() };
  history.replaceState(null, "", location.pathname + location.search);
  return signIn(key).then(
    (me) => ({ me }),
    (problem) => ({ reason: problem.message }),
  );
}

function App({ first }) {
  const [{ me, reason }, setState] = useState(first);
  session.onEnd = (reason) => setState({ reason });
  return me
    ? html`<${Shell} />`
    : html`<${SignIn} reason=${reason} onSignedIn=${(me) => setState({ me })} />`;
}

const Start = () =>
  html`<${Loaded} from=${useLoad(begin, [], { once: true })} lines=${0}>${(first) => html`<${App} first=${first} />`}<//>`;

addEventListener("hashchange", () => location.hash.startsWith("#key=") && location.reload());
render(html`<${Start} />`, document.getElementById("app"));
