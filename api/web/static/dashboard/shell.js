import { words } from "../lib/format.js";
import { Icon } from "../lib/icons.js";
import { useLoad } from "../lib/loading.js";
import { News } from "../lib/news.js";
import { switchTheme } from "../lib/theme.js";
import { calendar } from "../lib/time.js";
import { ActionButton, Empty, Failed, Loaded } from "../lib/ui.js";
import { html, useEffect, useErrorBoundary, useRef } from "../lib/view.js";
import { Finder } from "./finder.js";
import { useAddress } from "./router.js";
import { loadCaller, loadCurrencies, may, session, signOut } from "./session.js";

// A section is `pages/NAME.js`, whose default export gets `parts` (the rest of the path) and
// `query`. It is offered to those who may call the operation beside it.
const SECTIONS = {
  overview: "list_reports",
  rounds: "search_rounds",
  players: "search_rounds",
  games: "list_games",
  wallets: "list_wallets",
  cases: "search_cases",
  approvals: "search_approvals",
  incidents: "list_incidents",
  reports: "list_reports",
  audit: "search_audit_trail",
};

const CALLER_EVERY_MS = 30_000;

function Today() {
  const { today, zone, cutoffHour } = calendar;
  const begins = cutoffHour ? `, from ${String(cutoffHour).padStart(2, "0")}:00` : "";
  return html`<p class="today">Gaming day ${today}${begins} · times in ${zone}</p>`;
}

export function Shell() {
  const { parts, query } = useAddress();
  const open = Object.keys(SECTIONS).filter((name) => may(SECTIONS[name]));
  const [section = open[0], ...rest] = parts;
  const offered = open.filter((name) => name !== "wallets" || name === section || session.wallets.length);
  const main = useRef();
  // As a page load would, so that the keyboard and a screen reader begin at the new page.
  useEffect(() => main.current.focus({ preventScroll: true }), [parts.join("/")]);
  useLoad(loadCurrencies, [section]);
  useLoad(loadCaller, [section], { everyMs: CALLER_EVERY_MS });

  return html`
    <div class="shell">
      <a class="skip button" href="#main">Skip to the page</a>
      <aside>
        <a class="brand" href="/"><img src="/static/icon.svg" alt="" width="26" height="26" />Pitledger</a>
        <nav aria-label="Sections">
          ${offered.map(
            (name) => html`
              <a href=${name === "overview" ? "/" : `/${name}`} aria-current=${name === section ? "page" : undefined}>
                <${Icon} name=${name} />${words(name)}
              </a>
            `,
          )}
        </nav>
        <nav class="elsewhere" aria-label="Elsewhere">
          <a href="/play" target="_blank"><${Icon} name="outside" />Play</a>
          <a href="/docs" target="_blank"><${Icon} name="outside" />API</a>
        </nav>
      </aside>
      <header class="top">
        <${Finder} />
        <div class="who"><strong>${session.me.name}</strong><small>${session.me.role}</small></div>
        <button class="quiet" aria-label="Light or dark" title="Light or dark" onClick=${switchTheme}>
          <${Icon} name="theme" />
        </button>
        <${ActionButton} class="quiet" aria-label="Sign out" title="Sign out" icon="leave" act=${signOut} />
      </header>
      <main id="main" class="stack" tabindex="-1" ref=${main}>
        <${Today} />
        ${
          open.includes(section)
            ? html`<${Section} key=${section} name=${section} parts=${rest} query=${query} />`
            : html`<${Empty} title="This is not open to your role">You are signed in as ${session.me.role}.<//>`
        }
        <${News} />
      </main>
    </div>
  `;
}

function Section({ name, ...address }) {
  const module = useLoad(() => import(`./pages/${name}.js`), [name], { once: true });
  const [error, retry] = useErrorBoundary((error) => console.error(error));
  useEffect(() => error && retry(), [location.href]);
  if (error) return html`<${Failed} error=${error} retry=${retry} />`;
  return html`<${Loaded} from=${module}>${(page) => html`<${page.default} ...${address} />`}<//>`;
}
