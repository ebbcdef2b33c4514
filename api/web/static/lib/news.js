// What a command will do or has done: a sentence, `{ warning }`, or `{ nothing }` for no change.
import { Icon } from "./icons.js";
import { Notice } from "./ui.js";
import { html, useEffect, useState } from "./view.js";

const ANNOUNCED = "pitledger-news";

export const isNews = (value) => typeof value === "string" || Boolean(value?.warning ?? value?.nothing);

/** Shows it until it is closed, or the user goes elsewhere. With no news, it clears the last. */
export const announce = (news) => dispatchEvent(new CustomEvent(ANNOUNCED, { detail: news }));

export const Said = ({ news, tone }) =>
  html`<${Notice} tone=${typeof news === "string" ? tone : "warn"}>${news.warning ?? news.nothing ?? news}<//>`;

/** It floats, since the button that was pressed may be far down the page, or gone. */
export function News() {
  const [news, setNews] = useState();
  useEffect(() => {
    const stop = new AbortController();
    addEventListener(ANNOUNCED, ({ detail }) => setNews(detail), { signal: stop.signal });
    addEventListener("popstate", () => setNews(), { signal: stop.signal });
    return () => stop.abort();
  }, []);
  return html`
    <div class="news" aria-live="polite">
      ${
        news &&
        html`<${Said} news=${news} tone="good" />
          <button class="quiet small" aria-label="Close the message" onClick=${() => setNews()}>
            <${Icon} name="cross" />
          </button>`
      }
    </div>
  `;
}
