import { withQuery } from "../../../lib/api.js";
import { count } from "../../../lib/format.js";
import { Icon } from "../../../lib/icons.js";
import { useLoad } from "../../../lib/loading.js";
import { Card, Loaded } from "../../../lib/ui.js";
import { html, useState } from "../../../lib/view.js";
import { api } from "../../session.js";
import { Input } from "../records/forms.js";

// These are plain links, so that the browser writes a large file to disk as it comes.
const Download = ({ since, children }) =>
  html`<a class="button" download=${since ? "increment.jsonl" : "log.jsonl"} href=${withQuery("/v1/log/export", { since })}><${Icon} name="download" />${children}</a>`;

function Choices({ size }) {
  const [since, setSince] = useState("");
  const isTooMany = Number(since) > size;
  const isValid = /^\d+$/.test(since) && !isTooMany;
  const hint = isTooMany
    ? `The log had only ${count(size)} entries when this page was loaded.`
    : "The first line that verify printed has the number.";
  return html`
    <${Card} title="The whole log">
      <div class="stack">
        <p>All ${count(size)} entries and any that come meanwhile, under a signed checkpoint. A large log takes a while to begin.</p>
        <p class="muted">Check it on your own machine with <code>pitledger verify FILE --key KEY --state DIR</code>.</p>
        <div><${Download}>Download the log<//></div>
      </div>
    <//>
    <${Card} title="Only what is new">
      <div class="stack">
        <p>An increment has what came after your last export. Check it with the same <code>--state</code> folder.</p>
        <div class="filters">
          <${Input} label="Entries that you have verified" type="number" min="0" value=${since}
            hint=${hint} onInput=${(event) => setSince(event.target.value)} />
        </div>
        <div>${isValid ? html`<${Download} since=${since}>Download the increment<//>` : html`<button disabled>Download the increment</button>`}</div>
      </div>
    <//>
  `;
}

export function Export() {
  const log = useLoad((signal) => api.get("/v1/log", {}, signal), []);
  return html`<${Loaded} from=${log}>${({ size }) => html`<${Choices} size=${size} />`}<//>`;
}
