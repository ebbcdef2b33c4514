// Tying an account to a person, and taking it away again.
import { Command } from "../../../lib/dialog.js";
import { html, useState } from "../../../lib/view.js";
import { api } from "../../session.js";
import { Input, Typed } from "../records/forms.js";
import { isFrozen, isOperators, otherAccounts, readExclusion, readLinked, readPlayer, readWithTies } from "./account.js";
import { Accounts } from "./accounts.js";
import { refusal } from "./money_commands.js";

const setPerson = (id, person) => api.put(`/v1/players/${id}/person`, { person });

/** Either side may bring further accounts, which a wallet ties to it. */
async function readBothSides(id, person, signal) {
  const withTies = async (first) => (first ? [first, ...(await readLinked(first.id, signal))] : []);
  const withExclusions = (accounts) =>
    Promise.all(accounts.map(async (each) => ({ ...each, exclusion: await readExclusion(each.id, signal) })));
  const [player, { items }] = await Promise.all([
    readPlayer(id, signal),
    api.get("/v1/players", { person, limit: 1 }, signal),
  ]);
  const [own, found] = await Promise.all([player, items[0]].map((first) => withTies(first).then(withExclusions)));
  return { player, own, theirs: found.filter((each) => !own.some(({ id }) => id === each.id)) };
}

/** What one side's restraints would do to the other. `whose` and `whom` name the two. */
function carried(from, to, whose, whom) {
  const exclusion = from.find((each) => each.exclusion)?.exclusion;
  const forGood = exclusion && !isOperators(exclusion) ? ", and no one can undo that" : "";
  return [
    exclusion && `${whose} exclusion is carried to ${whom}${forGood}.`,
    from.some(isFrozen) && !to.every(isFrozen) && `${whose} freeze is carried to ${whom}.`,
  ];
}

function linking({ player, own, theirs }) {
  if (player.person) return { nothing: "The account has been linked meanwhile, so nothing is sent." };
  if (!theirs.length) return "No other account has this person’s id yet, so nothing is carried now. If you expected one, check the spelling.";
  const others = `the person’s ${otherAccounts(theirs)}`;
  const now = [...carried(theirs, own, "The person’s", "this account"), ...carried(own, theirs, "This account’s", others)].filter(Boolean);
  const isExcluded = [...own, ...theirs].some((each) => each.exclusion);
  return {
    warning: now.length
      ? `${now.join(" ")}${isExcluded ? " An excluded account cannot be unlinked." : ""}`
      : `This ties the account to ${others}. There is no exclusion or freeze to carry now.`,
  };
}

/** The id is typed first, so that the dialog can show whose accounts it names. */
export function Link({ player: { id } }) {
  const [typed, setTyped] = useState("");
  const person = typed.trim();
  async function submit() {
    await setPerson(id, person);
    // The link has been made, so a failure to read must not look like its own.
    const after = await readWithTies(id).catch(() => null);
    const held = [after?.exclusion && "excluded", after && isFrozen(after) && "frozen"].filter(Boolean);
    return held.length ? { warning: `The account is linked, and is ${held.join(" and ")}.` } : "The account is linked.";
  }
  function openOnEnter(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    event.target.closest(".link-form").querySelector("button").click();
  }
  const command = html`
    <${Command} label="Link" title="Link the account" danger
      read=${(signal) => readBothSides(id, person, signal)} effect=${linking} submit=${submit}>
      ${({ own, theirs }) => html`
        <${Accounts} title="This customer" accounts=${own} />
        <${Accounts} title="Already this person’s" accounts=${theirs} />
        <p>
          Link them to the person <strong><${Typed} text=${person} /></strong> only if they are one human.
          Exclusions and a freeze are carried both ways, now and later.${" "}
          <strong>An exclusion that a player asked for, or that was imported, can never be withdrawn, even from the wrong customer.</strong>
        </p>
      `}
    <//>
  `;
  return html`
    <div class="link-form">
      <${Input} label="Person’s id" maxlength="128" placeholder="Your own, with no @ or spaces" value=${typed}
        onInput=${(event) => setTyped(event.target.value)} onKeyDown=${openOnEnter} />
      ${person ? command : html`<button type="button" disabled>Link</button>`}
    </div>
  `;
}

function unlinking(player) {
  if (!player.person) return { nothing: "The account is no longer linked, so nothing changes." };
  if (player.exclusion) return refusal("an excluded account stays with its person");
  const isSameCustomer = ({ wallet, external_id: name }) => wallet && wallet === player.wallet && name === player.external_id;
  if (player.others.some((each) => isSameCustomer(each) && each.person === player.person)) {
    return { warning: "The wallet ties it to another account of this person, so it goes on sharing exclusions and a freeze until that is unlinked too." };
  }
  return `Later exclusions and freezes are no longer shared with this person.${isFrozen(player) ? " The account stays frozen." : ""}`;
}

export function Unlink({ player: { id } }) {
  const submit = () => setPerson(id, null).then(() => "The account is unlinked.");
  return html`
    <${Command} label="Unlink" title="Unlink the account" danger
      read=${(signal) => readWithTies(id, signal)} effect=${unlinking} submit=${submit}>
      ${(player) => html`
        <${Accounts} title="This account" accounts=${[player]} />
        <${Accounts} title="The same person also has" accounts=${player.others} />
      `}
    <//>
  `;
}
