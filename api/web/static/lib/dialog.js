import { randomHex } from "./api.js";
import { sentence } from "./format.js";
import { refreshAll, useAction, useLoad } from "./loading.js";
import { announce, isNews, Said } from "./news.js";
import { Loaded, Notice } from "./ui.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "./view.js";

/** It is open for as long as it is drawn. The browser keeps the focus inside, and Escape closes it. */
export function Dialog({ title, onClose, children }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current.showModal();
    return () => setTimeout(() => opener?.focus());
  }, []);
  return html`
    <dialog ref=${dialog} aria-label=${title} onClose=${onClose}><h2>${title}</h2>${children}</dialog>
  `;
}

/**
 * A button that asks first, says what will happen, and afterwards says what did.
 *
 * - `read(signal)` loads the facts when the dialog opens, and again just before it is sent.
 *   `children` may be a function of them.
 * - `effect(facts, fields)` says what the form would do as it is filled in now: a sentence,
 *   `{ warning }`, or `{ nothing }`, which is never sent. If the second read brings a new
 *   warning, it is shown and must be confirmed again.
 * - `submit(fields, idempotencyKey, facts)` returns what happened, in the same three forms. That
 *   is announced and the page loads again. What it throws is shown in the dialog.
 *
 * An open dialog keeps the props that it opened with, so it cannot turn into its opposite when
 * someone else is quicker. One key serves every try, even if the dialog is closed and opened
 * between them, until one is known to have worked. So nothing can be done twice.
 */
export function Command({ label, class: kind, ...props }) {
  const [form, setForm] = useState();
  const attempt = useRef({});
  const button = useRef();
  useLayoutEffect(() => () => keepFocusNear(button.current), []);

  function open() {
    const isNew = attempt.current.hasWorked || attempt.current.label !== label;
    if (isNew) attempt.current = { key: randomHex(), label };
    announce();
    setForm({ title: label, followsDoubt: attempt.current.isInDoubt, ...props });
  }
  function close() {
    setForm();
    if (attempt.current.isInDoubt) refreshAll();
  }
  async function submitOnce(fields, facts) {
    try {
      const answer = await form.submit(fields, attempt.current.key, facts);
      attempt.current.hasWorked = true;
      return attempt.current.isInDoubt ? saidToBeDoneOnce(answer) : answer;
    } catch (problem) {
      if (problem.code === "awaits-approval") {
        attempt.current.hasWorked = true;
        return { ...problem.answer, warning: `${sentence(problem.message)}.` };
      }
      if (problem.code === "idempotency-key-reused") {
        attempt.current.hasWorked = true;
        throw new Error(
          "an earlier try did go through, so this was not done. Close this and check",
        );
      }
      if (!problem.isUnsure) throw problem;
      attempt.current.isInDoubt = true;
      const doubt = `${problem.message}. It may have been done even so, and will not be done twice`;
      throw Object.assign(new Error(doubt), { mayBeDone: true });
    }
  }
  return html`
    <button type="button" ref=${button} class=${kind} onClick=${open}>${label}</button>
    ${form && html`<${CommandForm} ...${form} submit=${submitOnce} onClose=${close} />`}
  `;
}

const DONE_ONCE = "It was sent more than once, and done only once.";
const EARLIER_TRY =
  "An earlier try got no answer. If it went through, these figures include it, and sending it again changes nothing.";

function saidToBeDoneOnce(answer) {
  if (typeof answer === "string") return `${answer} ${DONE_ONCE}`;
  return answer?.warning ? { warning: `${answer.warning} ${DONE_ONCE}` } : answer;
}

/** A command's button often goes once it has worked, and the keyboard's place would go with it. */
function keepFocusNear(button) {
  const place = button === document.activeElement && button.closest("tr, .card, main");
  if (!place) return;
  place.tabIndex = -1;
  place.focus({ preventScroll: true });
}

const fieldsOf = (form) => Object.fromEntries(new FormData(form));

function CommandForm({ title, read, onClose, ...form }) {
  const first = useLoad((signal) => read?.(signal), [], { once: true });
  const questions = (facts) =>
    html`<${Questions} title=${title} read=${read} firstFacts=${facts} onClose=${onClose} ...${form} />`;
  return html`
    <${Dialog} title=${title} onClose=${onClose}>
      ${read ? html`<${Loaded} from=${first} lines=${3}>${questions}<//>` : questions()}
      ${read && first.data === undefined && html`<div class="row end"><button type="button" onClick=${onClose}>Cancel</button></div>`}
    <//>
  `;
}

function Questions({ title, confirm, danger, read, firstFacts, followsDoubt, effect, children, ...on }) {
  const form = useRef();
  const [facts, setFacts] = useState(firstFacts);
  const [fields, setFields] = useState();
  const noteFields = () => setFields(fieldsOf(form.current));
  useLayoutEffect(() => {
    noteFields();
    form.current.querySelector("input, select, textarea, button").focus();
  }, []);

  async function submitIfStillRight(fields) {
    const fresh = await read();
    setFacts(fresh);
    const [was, now] = [facts, fresh].map((each) => effect?.(each, fields));
    if (now?.nothing) return now;
    if (now?.warning && now.warning !== was?.warning) {
      throw new Error("something changed meanwhile, so this was not sent. Please read it again");
    }
    return on.submit(fields, fresh);
  }
  // After a try that may have worked, a read could mistake our own change for someone else's.
  const mayBeDone = useRef(false);
  const { run, busy, error } = useAction(async () => {
    const fields = fieldsOf(form.current);
    try {
      const readsAgain = read && !mayBeDone.current;
      const answer = await (readsAgain ? submitIfStillRight(fields) : on.submit(fields, facts));
      on.onClose();
      if (isNews(answer)) announce(answer);
      on.onDone?.(answer);
    } catch (problem) {
      mayBeDone.current ||= problem.mayBeDone;
      throw problem;
    }
    refreshAll();
  });
  const sent = useRef();
  function send(event) {
    event.preventDefault();
    sent.current = fields;
    run();
  }
  const foreseen = fields && effect?.(facts, fields);
  // A plain forecast is not left standing beside the failure that has just disproved it.
  const isDisproved = error && sent.current === fields && typeof foreseen === "string";
  // The page behind may have offered this command only because it is out of date.
  const isNeedless = useRef();
  isNeedless.current = foreseen?.nothing;
  useEffect(() => () => isNeedless.current && refreshAll(), []);
  return html`
    <form class="stack" ref=${form} onInput=${noteFields} onSubmit=${send}>
      ${typeof children === "function" ? children(facts) : children}
      ${followsDoubt && html`<${Notice} tone="warn">${EARLIER_TRY}<//>`}
      ${foreseen && !isDisproved && html`<${Said} news=${foreseen} tone="info" />`}
      ${error && html`<${Notice} tone="bad">${sentence(error.message)}.<//>`}
      <div class="row end">
        <button type="button" onClick=${on.onClose}>Cancel</button>
        <button class=${danger ? "danger" : "primary"} aria-busy=${busy} disabled=${Boolean(foreseen?.nothing)}>
          ${confirm ?? title}
        </button>
      </div>
    </form>
  `;
}
