// Opening a case, and working on one.
import { Command } from "../../../lib/dialog.js";
import { Field } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { go } from "../../router.js";
import { api, may, session } from "../../session.js";
import { filled, Input, Reason, Select } from "../records/forms.js";
import { playerId } from "../records/lookups.js";
import { isConfidential, kindName, OUTCOMES } from "./words.js";

const OWN_KINDS = ["interaction", "complaint", "note", "harm.concern", "aml.suspicion"];

const Text = ({ label, required = true }) => html`
  <${Field} label=${label} hint="The player cannot read it. It is kept beside the log, and can be erased once the case is closed.">
    <textarea name="text" rows="4" maxlength="1000" required=${required}></textarea>
  <//>
`;

/** Without a `player`, it asks for one. */
export function OpenCase({ player }) {
  const kinds = OWN_KINDS.filter((kind) => may("list_reports") || !isConfidential(kind));
  async function submit(fields, key) {
    const { name, evidence = "", ...body } = filled(fields);
    const ids = evidence.split(/[\s,;]+/).filter(Boolean);
    return api.post("/v1/cases", { ...body, player: player ?? (await playerId(name)), evidence: ids }, key);
  }
  return html`
    <${Command} label="Open a case" class=${player ? "" : "primary"} submit=${submit} onDone=${({ id }) => go(`/cases/${id}`)}>
      ${!player && html`<${Input} label="Player" name="name" required maxlength="128" placeholder="Reference or id" />`}
      <${Select} label="Kind" name="kind" options=${kinds.map((kind) => [kind, kindName(kind)])} />
      <${Text} label="What happened" />
      <${Input} label="Evidence (optional)" name="evidence" maxlength="1700" hint="The whole ids of this player’s rounds or payments, with spaces between them." />
    <//>
  `;
}

export function CaseCommands({ found: { id, kind, status, assignee, notes } }) {
  const send = (verb, said, bodyOf = filled) => (fields, key) =>
    api.post(`/v1/cases/${id}/${verb}`, bodyOf(fields), key).then(() => said);
  const outcomes = Object.entries(OUTCOMES).filter(([outcome]) =>
    outcome === "reported" ? isConfidential(kind) : kind === "complaint" || !outcome.endsWith("upheld"),
  );
  const [isOpen, isMine] = [status === "open", assignee?.id === session.me.id];
  const assign = send("assign", isMine ? "Nobody has the case now." : "You have the case.", () => ({
    assignee: isMine ? null : session.me.id,
  }));
  return html`
    ${may("add_case_note") && html`<${Command} label="Add a note" submit=${send("notes", "The note is added.")}><${Text} label="Note" /><//>`}
    ${
      isOpen &&
      may("assign_case") &&
      html`<${Command} label=${isMine ? "Give it up" : "Take the case"} submit=${assign}>
        <p>${isMine ? "The case goes back to the queue." : assignee ? `“${assignee.name}” has this case now, and you take it over.` : "The queue will show that you have this case."}</p>
      <//>`
    }
    ${
      isOpen &&
      may("close_case") &&
      html`<${Command} label="Close the case" class="primary" submit=${send("close", "The case is closed.")}>
        <p>A closed case cannot be opened again. Closing it changes nothing on the player’s account.</p>
        <${Select} label="Outcome" name="outcome" options=${outcomes} />
        <${Text} label="Closing note (optional)" required=${false} />
      <//>`
    }
    ${
      !isOpen &&
      may("erase_case") &&
      notes.some(({ text }) => text !== null) &&
      html`<${Command} label="Erase the text" confirm="Erase for good" danger submit=${send("erase", "The case’s text is erased.")}>
        <p>Everything that people wrote in this case is erased, and that cannot be undone. Its findings, evidence and outcome stay.</p>
        <${Reason} />
      <//>`
    }
  `;
}
