// The Account tab: status, person, sessions and erasure.
import { withQuery } from "../../../lib/api.js";
import { sentence } from "../../../lib/format.js";
import { Card } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { may } from "../../session.js";
import { Typed } from "../records/forms.js";
import { statusOf } from "./account.js";
import { Accounts } from "./accounts.js";
import { Erase } from "./erase_command.js";
import { Link, Unlink } from "./person_commands.js";
import { Sessions } from "./sessions.js";
import { StatusCommands } from "./status_commands.js";

export const PersonLink = ({ person }) =>
  html`<a href=${withQuery("/players", { person })}><${Typed} text=${person} /></a>`;

function Person({ player, others }) {
  const { person } = player;
  return html`
    <${Card} title="Person" actions=${person && may("set_person") && html`<${Unlink} player=${player} />`}>
      <div class="stack">
        <p>
          ${person ? html`It belongs to the person <${PersonLink} person=${person} />.` : "It is not linked to a person."}
          ${others.length > 0 && " These accounts share exclusions and a freeze. Limits and closing stay with each."}
        </p>
        <${Accounts} title="Other accounts" accounts=${others} />
        ${!person && may("set_person") && html`<${Link} player=${player} />`}
      </div>
    <//>
  `;
}

export const Administration = ({ player, exclusion, others }) => html`
  <div class="columns ragged">
    <div class="stack">
      <${Card} title="Status" actions=${may("set_status") && html`<${StatusCommands} player=${player} />`}>
        <p>
          <strong>${sentence(statusOf(player))}.</strong>${exclusion && " The player is excluded, whatever the status."} Changes and their reasons are in${" "}
          <a href="/players/${player.id}/timeline?topic=protection">the timeline</a>.
        </p>
      <//>
      <${Card} title="Erasure" actions=${may("erase_player") && html`<${Erase} player=${player} />`}>
        <p class="muted">Reasons for limits, exclusions and statuses, and network addresses, are kept until they are erased.</p>
      <//>
    </div>
    ${player.mode === "money" && html`<${Person} player=${player} others=${others} />`}
  </div>
  <${Sessions} player=${player} />
`;
