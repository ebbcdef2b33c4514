// A short list of accounts, so that staff can see whose they are.
import { zonedTime } from "../../../lib/time.js";
import { html } from "../../../lib/view.js";
import { PlayerLink } from "../../parts.js";
import { exclusionOrigin, exclusionTerm } from "./account.js";
import { Balance, Marks } from "./list.js";

const Account = ({ account, account: { exclusion } }) => html`
  <li>
    <div>
      <div class="row"><${PlayerLink} id=${account.id} name=${account.external_id} /><${Marks} player=${account} /></div>
      <small class="beneath">${account.currency} · opened ${zonedTime(account.opened_at)}</small>
      ${exclusion && html`<small class="beneath loss">Excluded ${exclusionTerm(exclusion)}. ${exclusionOrigin(exclusion)}.</small>`}
    </div>
    <div class="held"><${Balance} player=${account} /></div>
  </li>
`;

/** An account's `exclusion` is shown if it has been read. */
export const Accounts = ({ title, accounts }) =>
  accounts.length > 0 &&
  html`<div class="accounts">
    <h3>${title}</h3>
    <ul aria-label=${title}>${accounts.map((account) => html`<${Account} key=${account.id} account=${account} />`)}</ul>
  </div>`;
