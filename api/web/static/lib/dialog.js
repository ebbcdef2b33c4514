import { randomHex } from "./api.js";
import { sentence } from "./format.js";
import { useAction } from "./loading.js";
import { Notice } from "./ui.js";
import { html, useLayoutEffect, useRef, useState } from "./view.js";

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
 * A button that asks first. `submit(fields, idempotencyKey)` gets the form's named fields, and
 * what it throws is shown in the dialog. One key serves every try, so nothing can be done twice.
 */
export function Command({ label, class: kind, ...form }) {
  const [key, setKey] = useState(null);
  return html`
    <button type="button" class=${kind} onClick=${() => setKey(randomHex())}>${label}</button>
    ${key && html`<${CommandForm} title=${label} ...${form} idempotencyKey=${key} onClose=${() => setKey(null)} />`}
  `;
}

function CommandForm({
  title,
  confirm,
  danger,
  submit,
  idempotencyKey,
  onDone,
  onClose,
  children,
}) {
  const { run, busy, error } = useAction(async (form) => {
    const answer = await submit(Object.fromEntries(new FormData(form)), idempotencyKey);
    onClose();
    onDone?.(answer);
  });
  function send(event) {
    event.preventDefault();
    run(event.currentTarget);
  }
  return html`
    <${Dialog} title=${title} onClose=${onClose}>
      <form class="stack" onSubmit=${send}>
        ${children} ${error && html`<${Notice} tone="bad">${sentence(error.message)}.<//>`}
        <div class="row end">
          <button type="button" onClick=${onClose}>Cancel</button>
          <button class=${danger ? "danger" : "primary"} aria-busy=${busy}>${confirm ?? title}</button>
        </div>
      </form>
    <//>
  `;
}
