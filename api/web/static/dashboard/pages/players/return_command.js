// Passing on a self-excluded player's request to return.
import { Command } from "../../../lib/dialog.js";
import { zonedTime } from "../../../lib/time.js";
import { html } from "../../../lib/view.js";
import { api, may } from "../../session.js";
import { filled, Grounds } from "../records/forms.js";
import { awaitsRequest, readExclusion } from "./account.js";

function effect({ exclusion }) {
  if (!awaitsRequest(exclusion)) return { nothing: "No self-exclusion awaits a request, so nothing changes." };
  return exclusion.may_ask_to_return
    ? "The self-exclusion ends 24 hours from now, on all of the person’s accounts. Any other exclusion goes on."
    : { nothing: `The player cannot ask to return before ${zonedTime(exclusion.may_end_at)}.` };
}

export function RecordReturn({ player: { id } }) {
  const isAdmin = may("end_exclusion");
  async function submit(fields, key) {
    if (isAdmin) await api.post(`/v1/players/${id}/exclusions/end`, { ...filled(fields), requested_by: "player" }, key);
    else await api.post(`/v1/players/${id}/exclusions/return`, undefined, key);
    return "The request is recorded. The self-exclusion ends in 24 hours.";
  }
  const read = async (signal) => ({ exclusion: await readExclusion(id, signal) });
  return html`
    <${Command} label="Record a request to return" read=${read} effect=${effect} submit=${submit}>
      <p>Do this only if the player has asked to return, of their own accord.</p>
      ${isAdmin && html`<${Grounds} />`}
    <//>
  `;
}
