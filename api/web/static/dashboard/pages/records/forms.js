// Fields that the dialogs and filters of several pages share.
import { decimal, exponentOf, money, parseMoney } from "../../../lib/format.js";
import { Field } from "../../../lib/ui.js";
import { html, stylesheet } from "../../../lib/view.js";
import { go } from "../../router.js";

await stylesheet(new URL("records.css", import.meta.url));

/** Text that someone else typed. */
export const Typed = ({ text }) => html`<span class="typed">${text}</span>`;

/** `options` is a list of [value, label]. */
export const Select = ({ label, name, options }) => html`
  <${Field} label=${label}>
    <select name=${name} aria-label=${label}>
      ${options.map(([value, text]) => html`<option key=${value} value=${value}>${text}</option>`)}
    </select>
  <//>
`;

export const Input = ({ label, hint, ...input }) => html`
  <${Field} label=${label} hint=${hint}>
    <input autocomplete="off" spellcheck=${false} ...${input} />
  <//>
`;

export const Amount = ({ currency, required = true, ...input }) => html`
  <${Input} label="Amount in ${currency}" name="amount" inputmode="decimal" maxlength="20"
    placeholder=${decimal(0, currency)} required=${required} ...${input} />
`;

/** Minor units, or an error that says how to write them. */
export function readAmount(text, currency, least = 1) {
  const amount = parseMoney(text, currency);
  if (amount === null) {
    const example = decimal(1250 * 10 ** exponentOf(currency), currency);
    throw new Error(`write the amount like ${example}, with no grouping and no further decimals`);
  }
  if (amount < least) throw new Error(`the amount must be at least ${decimal(least, currency)}`);
  return amount;
}

const ABOUT_AMOUNTS = ["amount-too-large", "insufficient-funds", "limit-exceeded", "no-such-debt"];
const ALREADY_MAJOR = / \([\d,.]+ [A-Z]{3}\)/g;
const WHOLE_NUMBER = /(?<=^| )\d+(?=$| |[,.](?!\d))/g;

/** For `catch`. Refusals count in minor units, which would mislead someone who sees major ones. */
export const inMajorUnits = (currency) => (problem) => {
  const isOfTheField = problem.errors?.length === 1 && problem.errors[0].field === "amount";
  if (!isOfTheField && !ABOUT_AMOUNTS.includes(problem.code)) throw problem;
  const inMinorUnits = problem.message.replace(ALREADY_MAJOR, "");
  throw new Error(inMinorUnits.replace(WHOLE_NUMBER, (minor) => money(Number(minor), currency)));
};

const KEPT_FOR_GOOD = "It stays in the log for good, so name no one.";
const KEPT_BESIDE = "Staff can read it, and the player cannot. It is kept beside the log, and can be erased.";

export const Reason = ({ required = true, erasable }) => html`
  <${Field} label=${required ? "Reason" : "Reason (optional)"} hint=${erasable ? KEPT_BESIDE : KEPT_FOR_GOOD}>
    <textarea name="reason" rows="2" maxlength="1000" required=${required}></textarea>
  <//>
`;

export const Grounds = () => html`
  <${Reason} />
  <${Input} label="Approval reference (optional)" name="approval_reference" maxlength="128" />
`;

/** The API refuses blank text, so an empty field is left out. */
export const filled = (fields) =>
  Object.fromEntries(
    Object.entries(fields)
      .map(([name, value]) => [name, value?.trim()])
      .filter(([, value]) => value),
  );

/** Only these of an address's parameters, since the API refuses any that it does not know. */
export const only = (query, ...names) =>
  filled(Object.fromEntries(names.map((name) => [name, query[name]])));

/** A form whose fields are kept in the address. */
export function Filters({ query, submit = "Filter", children }) {
  const isSet = Object.keys(query).length > 0;
  function apply(event) {
    event.preventDefault();
    go(location.pathname, filled(Object.fromEntries(new FormData(event.currentTarget))));
  }
  // Back, or a link, changes the address without the form: its fields must follow.
  const follow = (form) => {
    if (!form || form.dataset.search === location.search) return;
    form.dataset.search = location.search;
    for (const field of form.elements) if (field.name) field.value = query[field.name] ?? "";
  };
  return html`
    <form class="filters" ref=${follow} onSubmit=${apply}>
      ${children}
      <button>${submit}</button>
      ${isSet && html`<a class="button quiet" href=${location.pathname}>Clear</a>`}
    </form>
  `;
}

export const DayRange = () => html`
  <${Input} label="From gaming day" name="from" type="date" max="9998-12-31" />
  <${Input} label="To gaming day" name="to" type="date" max="9998-12-31" />
`;
