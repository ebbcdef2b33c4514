import { html } from "../../lib/view.js";
import { Page, Tabs } from "../parts.js";
import { may, session } from "../session.js";
import { Case } from "./cases/case.js";
import { OpenCase } from "./cases/commands.js";
import { CaseList } from "./cases/list.js";
import { isConfidential, KINDS } from "./cases/words.js";
import { Filters, Input, only, Select } from "./records/forms.js";

const ABOUT = "Rules open a case when they see a pattern of laundering or harm. People open them too, for an interaction or a complaint.";
const QUEUE = { status: "open", order: "oldest" };

export default function Cases({ parts: [part = ""], query }) {
  const views = {
    "": [QUEUE, "No case is waiting"],
    mine: [{ ...QUEUE, assignee: session.me.id }, "You have no open case"],
    closed: [{ status: "closed" }, "No case has been closed"],
  };
  if (!Object.hasOwn(views, part)) return html`<${Case} key=${part} id=${part} />`;
  const [[fixed, empty], filters] = [views[part], only(query, "player", "kind")];
  const tabs = [["Queue", "/cases"], may("assign_case") && ["Mine", "/cases/mine"], ["Closed", "/cases/closed"]];
  const kinds = [["", "Any"], ["aml.", "Any laundering"], ["harm.", "Any harm"], ...Object.entries(KINDS)];
  return html`
    <${Page} title="Cases" about=${ABOUT} actions=${may("open_case") && html`<${OpenCase} />`}>
      <${Tabs} label="Cases" tabs=${tabs} />
      <${Filters} query=${filters}>
        <${Input} label="Player" name="player" maxlength="128" placeholder="Reference or id" />
        <${Select} label="Kind" name="kind" options=${kinds.filter(([kind]) => may("list_reports") || !isConfidential(kind))} />
      <//>
      <${CaseList} filters=${{ ...filters, ...fixed }} empty=${Object.keys(filters).length ? "No case matches" : empty} />
    <//>
  `;
}
