// A launch link, `/play#token=…&game=…&return=…&deposit=…`, and the ways back to the site that sent it.
import { Icon } from "../lib/icons.js";
import { html } from "../lib/view.js";
import { memory, remember } from "./memory.js";
import { state } from "./state.js";

// Anyone can make such a link, so an address that could run a script is dropped.
const SAFE_ADDRESS = /^(https?|app):\/\/[^/\\?#\s]/i;

const safe = (address) => (SAFE_ADDRESS.test(address) && URL.canParse(address) ? address : null);

/** Gives the link's token, which in the address would stay in the history and be copied with it. */
export function takeLaunchFromAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  if (!parts.has("token")) return null;
  const game = parts.get("game");
  history.replaceState(null, "", game ? `${location.pathname}#${encodeURIComponent(game)}` : location.pathname);
  remember({ site: { back: safe(parts.get("return")), deposit: safe(parts.get("deposit")) } });
  return parts.get("token");
}

/** It leaves a frame, or the site would open inside itself. */
const SiteLink = ({ to, children, ...link }) =>
  to && html`<a href=${to} target="_top" rel="noreferrer" title=${new URL(to).host} ...${link}>${children}</a>`;

export const BackInBar = () =>
  html`<${SiteLink} to=${memory.site?.back} class="button quiet way-back" aria-label="Back to site">
    <${Icon} name="back" /><span class="long">Back to site</span><span class="short">Site</span>
  <//>`;

/** It names the host, since the door is shown for any link, even one with a made-up token. */
export function BackToSite() {
  const to = memory.site?.back;
  if (!to) return null;
  const { protocol, hostname } = new URL(to);
  return html`<${SiteLink} to=${to} class="button primary large way-out">Back to ${protocol === "app:" ? "the app" : hostname}<//>`;
}

export const Deposit = () =>
  state.account?.mode === "money" &&
  html`${" "}<${SiteLink} to=${memory.site?.deposit} class="button small">Deposit<//>`;
