// What an admin can do about stuck transfers: send them again, or settle one by hand.
import { Command } from "../../../lib/dialog.js";
import { count, money } from "../../../lib/format.js";
import { Facts, Notice, Prose } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { api, loadWallets, may } from "../../session.js";
import { filled, Grounds, Typed } from "../records/forms.js";
import { refusalOf, STATES, titleOf } from "./words.js";

const AFTER_A_RESTORE =
  "The log was restored from a backup, so the wallet may have booked transfers that the log has lost. " +
  "Releasing could then pay a player twice. Compare the wallet’s books with `pitledger wallet reconcile` first.";

const Held = () => html`<${Notice} tone="warn" title="Held since a restore"><${Prose} text=${AFTER_A_RESTORE} /><//>`;

const stateOf = ({ state }) => STATES[state][0].toLowerCase();

export const TransferCommands = ({ transfer }) => html`
  ${
    may("retry_transfer") &&
    html`<${OnTransfer} transfer=${transfer} verb="retry" effect=${retryEffect} tell=${afterRetry}
      label=${transfer.state === "held" ? "Release" : "Retry"} title="Send this transfer" confirm="Send it now" />`
  }
  ${
    may("settle_transfer") &&
    html`<${OnTransfer} transfer=${transfer} verb="settle" effect=${settlingEffect} tell=${afterSettling} label="Settle by hand" danger />`
  }
`;

function OnTransfer({ transfer, verb, effect, tell, ...command }) {
  const { id, player, round, kind } = transfer;
  async function read(signal) {
    const { items, next } = await api.get("/v1/wallet-transfers", { player, round, kind, limit: 1000 }, signal);
    // An end of round leaves the list once it is no longer open.
    return items.find((each) => each.id === id) ?? { ...transfer, is_queued: next !== null, state: next ? transfer.state : "delivered" };
  }
  const effectIfOpen = (now) =>
    now.is_queued ? effect(now) : { nothing: `This transfer is ${stateOf(now)} by now, so nothing changes.` };
  const submit = async (grounds, key) =>
    tell(await api.post(`/v1/wallet-transfers/${id}/${verb}`, filled(grounds), key));
  return html`
    <${Command} class="small" read=${read} effect=${effectIfOpen} submit=${submit} ...${command}>
      ${(now) => html`<${Particulars} transfer=${now} />${now.state === "held" && html`<${Held} />`}<${Grounds} />`}
    <//>
  `;
}

function Particulars({ transfer }) {
  const { id, original, wallet, external_id: name, kind, amount, currency, state } = transfer;
  const facts = [
    [titleOf(transfer), kind === "finish" ? "No money" : money(amount, currency)],
    [`Player in ${wallet}`, html`<${Typed} text=${name} />`],
  ];
  return html`
    <${Facts} facts=${facts} />
    <small>
      The wallet knows it as <code>${id}</code>${original && html`, and the debit that it undoes as <code>${original}</code>`}.
    </small>
    ${state === "refused" && html`<p>${refusalOf(transfer)}</p>`}
  `;
}

function retryEffect({ state }) {
  const same = "It is sent now under the same id, so the wallet books it at most once.";
  if (state === "held") return { warning: "This releases it, and sends it now under the same id." };
  return state === "refused" ? `${same} It will be refused again unless the cause is put right at the wallet.` : same;
}

function afterRetry(transfer) {
  if (transfer.state === "refused") return { warning: `The transfer was refused. ${refusalOf(transfer)}` };
  return transfer.is_queued
    ? { warning: `The wallet has not taken it, so the transfer is ${stateOf(transfer)}. It is sent again until the wallet answers.` }
    : `The transfer is now ${stateOf(transfer)}.`;
}

function leftToDo({ kind, amount, owed, currency }) {
  const sum = money(amount, currency);
  if (kind === "finish") return "The wallet is not told that the round is over, so close it there.";
  if (kind === "debit") return `The player’s debt stays. If the wallet did take the ${sum}, write that off on the player’s page.`;
  if (!owed) return `The wallet never confirmed this stake. If it did take the ${sum}, you must give that back yourself.`;
  return `Pitledger stops counting the ${sum} as owed, so you must see that the player gets it, once.`;
}

function settlingEffect(transfer) {
  const doubt = transfer.state === "refused" ? "" : ": it may have booked this already";
  return {
    warning:
      "This moves no money at the wallet, and the transfer is never sent again. " +
      `Check the wallet’s own books first${doubt}. ${leftToDo(transfer)}`,
  };
}

const afterSettling = ({ kind }) =>
  `The transfer is settled by hand, and will not be sent again. No money moved at the wallet.${kind === "debit" ? " The player’s debt stays." : ""}`;

const transfers = (number, kind = "") => `${count(number)} ${kind}${number === 1 ? "transfer" : "transfers"}`;

export function RetryAll({ wallet: { name, held } }) {
  const read = async (signal) => (await loadWallets(signal)).find((each) => each.name === name);
  async function submit(grounds, _key, wallet) {
    let [released, answer] = [0];
    // Those that are refused again rejoin the list, so `more` alone might never end.
    do {
      answer = await api.post(`/v1/wallets/${encodeURIComponent(name)}/retry`, filled(grounds));
      released += answer.released;
    } while (answer.more && answer.released && released < wallet.refused + wallet.held);
    const told = `Queued again: ${transfers(released)}. Any that the wallet refuses will be listed as stuck.`;
    return answer.more ? { warning: `${told} Others are still refused or held, so do this again.` } : told;
  }
  return html`
    <${Command} class="small" label=${held ? "Release all" : "Retry all"} title="Send transfers to ${name} again" confirm="Send them"
      read=${read} effect=${retryAllEffect} submit=${submit}>
      ${(wallet) => html`${wallet.held > 0 && html`<${Held} />`}<${Grounds} />`}
    <//>
  `;
}

function retryAllEffect({ refused, held }) {
  if (!refused && !held) return { nothing: "None of its transfers is refused or held any more." };
  const which = [refused && transfers(refused, "refused "), held && transfers(held, "held ")];
  const effect = `${which.filter(Boolean).join(" and ")} will be sent again.`;
  return held ? { warning: effect } : `${effect} Each keeps its id, so the wallet books it at most once.`;
}
