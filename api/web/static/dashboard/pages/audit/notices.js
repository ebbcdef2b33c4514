import { html } from "../../../lib/view.js";
import { NewestNotices } from "../notices/newest.js";
import { Webhooks } from "../notices/webhooks.js";

export const Notices = ({ query }) => html`<${Webhooks} /><${NewestNotices} type=${query.type} />`;
