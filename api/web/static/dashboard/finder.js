// One box for whatever a support agent is given: a round's id, a player's, or their reference.
import { Icon } from "../lib/icons.js";
import { useAction } from "../lib/loading.js";
import { html, useEffect, useRef } from "../lib/view.js";
import { go } from "./router.js";
import { api } from "./session.js";

async function addressOf(text) {
  const { items } = await api.get("/v1/search", { text });
  if (!items.length) throw new Error("No round, player or payment goes by that");
  const { round, player } = items[0];
  if (items.length > 1) return ["/rounds", { find: text }];
  return [round ? `/rounds/${round}` : `/players/${player}`];
}

export function Finder() {
  const box = useRef();
  const { run, busy, error } = useAction(async (text) => {
    go(...(await addressOf(text)));
    box.current.value = "";
  });

  useEffect(() => {
    function onKey(event) {
      if (event.key === "/" && !event.target.closest("input, textarea, select, dialog")) {
        event.preventDefault();
        box.current.focus();
      }
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  function submit(event) {
    event.preventDefault();
    if (box.current.value.trim()) run(box.current.value.trim());
  }
  return html`
    <form class="finder" role="search" aria-busy=${busy} onSubmit=${submit}>
      <${Icon} name="search" />
      <input ref=${box} type="search" maxlength="128" aria-label="Find a round or a player"
        placeholder="Round id, player or payment reference" spellcheck=${false} autocomplete="off" />
      <kbd>/</kbd>
      ${error && html`<span class="problem" role="alert">${error.message}.</span>`}
    </form>
  `;
}
