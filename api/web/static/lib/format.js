// Amounts are integers in minor units. They reach Intl as decimal text, so no float rounds them.

const PLAY_MONEY = "FUN";
const exponents = new Map([[PLAY_MONEY, 2]]);
const formats = new Map();

/** The server's word on a currency's decimal places outranks the browser's. */
export function learnCurrency(code, exponent) {
  exponents.set(code, exponent);
}

export function exponentOf(currency) {
  if (!exponents.has(currency)) {
    const format = new Intl.NumberFormat("en", { style: "currency", currency });
    exponents.set(currency, format.resolvedOptions().maximumFractionDigits);
  }
  return exponents.get(currency);
}

/** 1050 in EUR is "10.50": what `parseMoney` reads back. */
export function decimal(amount, currency) {
  const places = exponentOf(currency);
  const digits = String(Math.abs(amount)).padStart(places + 1, "0");
  const point = digits.length - places;
  return `${amount < 0 ? "-" : ""}${digits.slice(0, point)}${places ? "." : ""}${digits.slice(point)}`;
}

/** `signed` puts a plus before a gain; `compact` is for a chart's axis. */
export function money(amount, currency, { signed = false, compact = false } = {}) {
  if (amount === null || amount === undefined) return "—";
  const places = exponentOf(currency);
  const name = `${currency} ${places} ${signed} ${compact}`;
  if (!formats.has(name)) {
    const digits = compact
      ? { notation: "compact", minimumFractionDigits: 0, maximumFractionDigits: 1 }
      : { minimumFractionDigits: places, maximumFractionDigits: places };
    const signDisplay = signed ? "exceptZero" : "negative";
    const options = { style: "currency", currency, signDisplay, ...digits };
    formats.set(name, new Intl.NumberFormat(undefined, options));
  }
  return formats.get(name).format(decimal(Math.round(amount), currency));
}

/**
 * Minor units from "10.50" or "10,50", or null. Grouping is refused, since "1,000" is one to
 * half the world and a thousand to the rest.
 */
export function parseMoney(text, currency) {
  const places = exponentOf(currency);
  const found = /^([-+]?)(\d{1,13})(?:([.,])(\d+))?$/.exec(text.trim());
  const [, sign, whole, point, fraction = ""] = found ?? [];
  if (!found || fraction.length > places || (point === "," && fraction.length === 3)) return null;
  const amount = Number(sign + whole + fraction.padEnd(places, "0"));
  return Number.isSafeInteger(amount) ? amount : null;
}

const counts = new Intl.NumberFormat();
export const count = (number) => (number === null ? "—" : counts.format(number));

export const percent = (value, places = 2) =>
  value === null || value === undefined
    ? "—"
    : `${value.toLocaleString(undefined, { minimumFractionDigits: places, maximumFractionDigits: places })}%`;

// Staff compare times with the log, with reports and with one another, so all are in UTC.
export const clockTime = (time) => time.slice(11, 19);
export const dateTime = (time) => (time ? `${time.slice(0, 10)} ${clockTime(time)}` : "—");

/** "2026-01-31" is "31 Jan", or as the reader's language has it. */
export const shortDay = (day) => days.format(new Date(day));
const days = new Intl.DateTimeFormat(undefined, {
  day: "numeric",
  month: "short",
  timeZone: "UTC",
});

export const shortId = (id) => `…${id.slice(-8)}`;

/** "blackjack-six-deck" is "Blackjack six deck". */
export const words = (name) => sentence(name.replace(/[-_.]/g, " "));
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
