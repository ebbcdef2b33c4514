// One box for whatever a support agent is given: a round's id, a player's, a reference or a time.
import { withQuery } from "../lib/api.js";
import { shortId, words } from "../lib/format.js";
import { Icon } from "../lib/icons.js";
import { useAction } from "../lib/loading.js";
import { addDays, dateTime } from "../lib/time.js";
import { html, useEffect, useRef, useState } from "../lib/view.js";
import { roundPath } from "./parts.js";
import { go } from "./router.js";
import { api } from "./session.js";

const ROUGH_TIME = /^(?:(\d{4}-\d\d-\d\d)[ T])?([01]?\d|2[0-3]):([0-5]\d)(?::\d\d)?$/;

/** Each is `{ path, label, note }`. A table's round has one for each seat, since results differ. */
function placesOf({ kind, id, player, external_id, seats }) {
  const label = `${words(kind)} ${shortId(id)}`;
  if (kind !== "round") {
    const path = `/players/${player}${kind === "payment" ? "/payments" : ""}`;
    return [{ path, label, note: external_id ?? shortId(player) }];
  }
  return seats.map(({ seat, player, external_id }) => ({
    path: roundPath(id, player),
    label: seats.length > 1 ? `${label}, seat ${seat}` : label,
    note: external_id ?? shortId(player),
  }));
}

/** A time with no date is the latest one that the casino's clock has shown. */
function roundsAround(text) {
  const [, day, hour, minute] = ROUGH_TIME.exec(text) ?? [];
  if (!hour) return [];
  const [time, now] = [`${hour.padStart(2, "0")}:${minute}`, dateTime(Date.now())];
  const latest = addDays(now.slice(0, 10), time > now.slice(11) ? -1 : 0);
  const path = withQuery("/rounds", { around: `${day ?? latest}T${time}` });
  return [{ path, label: "Rounds", note: `at about ${day ?? latest} ${time}` }];
}

export function Finder() {
  const box = useRef();
  const [found, setFound] = useState(null);
  const { run, busy } = useAction(async (text) => {
    const { items = [], error } = await api.get("/v1/search", { text }).catch((error) => ({ error }));
    const places = [...items.flatMap(placesOf), ...roundsAround(text)];
    if (places.length === 1) go(places[0].path);
    else setFound({ places, error });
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
        placeholder="Round, player, payment or time" spellcheck=${false} autocomplete="off"
        onInput=${() => setFound(null)} />
      <kbd>/</kbd>
      ${found && html`<${Results} ...${found} />`}
    </form>
  `;
}

function Results({ places, error }) {
  const nothing = error
    ? `The search failed: ${error.message}.`
    : "No round, player or payment goes by exactly that. Try a whole reference, an id or its last 8 characters, or a time such as 21:30.";
  const link = ({ path, label, note }) =>
    html`<a href=${path}>${label} <span class="muted typed">· ${note}</span></a>`;
  return html`<div class="results card" role="status">
    ${places.length ? places.map(link) : html`<p>${nothing}</p>`}
  </div>`;
}
