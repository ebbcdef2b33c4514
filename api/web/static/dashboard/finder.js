// One box for whatever a support agent is given: a round's id, a player's, or a reference.
import { shortId, words } from "../lib/format.js";
import { Icon } from "../lib/icons.js";
import { useAction } from "../lib/loading.js";
import { html, useEffect, useRef, useState } from "../lib/view.js";
import { roundPath } from "./parts.js";
import { go } from "./router.js";
import { api } from "./session.js";

function pathOf({ kind, id, player }) {
  if (kind === "round") return roundPath(id, player);
  return kind === "payment" ? `/players/${player}/payments` : `/players/${player}`;
}

export function Finder() {
  const box = useRef();
  const [found, setFound] = useState(null);
  const { run, busy } = useAction(async (text) => {
    const answer = await api.get("/v1/search", { text }).catch((error) => ({ error }));
    if (answer.items?.length === 1) go(pathOf(answer.items[0]));
    else setFound(answer);
  });

  useEffect(() => {
    function onKey(event) {
      if (event.key === "/" && !event.target.closest("input, textarea, select, dialog")) {
        event.preventDefault();
        box.current.focus();
      }
      if (event.key === "Escape") setFound(null);
    }
    function clear() {
      box.current.value = "";
      setFound(null);
    }
    addEventListener("keydown", onKey);
    addEventListener("popstate", clear);
    return () => {
      removeEventListener("keydown", onKey);
      removeEventListener("popstate", clear);
    };
  }, []);

  function submit(event) {
    event.preventDefault();
    if (box.current.value.trim()) run(box.current.value.trim());
  }
  return html`
    <form class="finder" role="search" aria-busy=${busy} onSubmit=${submit}>
      <${Icon} name="search" />
      <input ref=${box} type="search" maxlength="128" aria-label="Find a round or a player"
        placeholder="Round id, player or payment reference" spellcheck=${false} autocomplete="off"
        onInput=${() => setFound(null)} />
      <kbd>/</kbd>
      ${found && html`<${Results} ...${found} />`}
    </form>
  `;
}

function Results({ items, error }) {
  const nothing = error
    ? `The search failed: ${error.message}.`
    : "No round, player or payment goes by exactly that.";
  const link = (each) =>
    html`<a href=${pathOf(each)}>${words(each.kind)} <span class="muted">· ${each.external_id ?? shortId(each.player)}</span></a>`;
  return html`<div class="results card" role="status">
    ${items?.length ? items.map(link) : html`<p>${nothing}</p>`}
  </div>`;
}
