// The sessions that a player has open, and ending them.
import { Command } from "../../../lib/dialog.js";
import { count } from "../../../lib/format.js";
import { usePages } from "../../../lib/loading.js";
import { zonedTime } from "../../../lib/time.js";
import { Card, Empty, PagedTable, Time } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { api, may } from "../../session.js";
import { Typed } from "../records/forms.js";
import { KEPT_FRESH } from "./account.js";

const pathOf = (player) => `/v1/players/${player.id}/sessions`;

const afterwards = ({ mode }) =>
  mode === "fun"
    ? "A guest cannot sign in again, and loses the play money."
    : "An open round stays open, and your site can sign the player in again. To prevent that, close the account.";

function EndOne({ player, session }) {
  const submit = () => api.delete(`${pathOf(player)}/${session.id}`).then(() => "The session has ended.");
  return html`
    <${Command} label="End" class="small" title="End the session" danger submit=${submit}>
      <p>The session that was opened at ${zonedTime(session.opened_at)} ends at once. ${afterwards(player)}</p>
    <//>
  `;
}

function EndAll({ player }) {
  async function submit() {
    const { ended, more } = await api.delete(pathOf(player));
    if (!ended) return { nothing: "No session was open any more." };
    const told = ended === 1 ? "1 session has ended." : `${count(ended)} sessions have ended.`;
    return more ? { warning: `${told} Others are still open, so do this again.` } : told;
  }
  return html`
    <${Command} label="End all" title="End all sessions" danger submit=${submit}>
      <p>The player is signed out of this account everywhere. ${afterwards(player)}</p>
    <//>
  `;
}

const Origin = ({ session: { address, channel, used_at: usedAt } }) => html`
  ${address ? html`<code class="typed">${address}</code>` : html`<span class="muted">Erased, or not kept</span>`}
  ${channel && html`<small class="beneath"><${Typed} text=${channel} /></small>`}
  <small class="beneath on-phone">Last used ${zonedTime(usedAt)}</small>
`;

export function Sessions({ player }) {
  const sessions = usePages(api, pathOf(player), {}, KEPT_FRESH);
  const columns = [
    { title: "Address", cell: (session) => html`<${Origin} session=${session} />` },
    { title: "Opened", time: true, optional: true, cell: (session) => html`<${Time} at=${session.opened_at} />` },
    { title: "Last used", time: true, optional: true, cell: (session) => html`<${Time} at=${session.used_at} />` },
    may("end_session") && { title: "Sign out", number: true, cell: (session) => html`<${EndOne} player=${player} session=${session} />` },
  ];
  const endAll = may("end_sessions") && sessions.data?.length > 0 && html`<${EndAll} player=${player} />`;
  return html`
    <${Card} flush title="Open sessions" actions=${endAll}>
      <${PagedTable} label="Sessions" from=${sessions} columns=${columns} rowKey=${({ id }) => id}
        empty=${html`<${Empty} title="No session is open">Earlier ones are in the timeline.<//>`} />
    <//>
  `;
}
