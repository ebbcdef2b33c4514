// Amounts are integers in minor units. They reach Intl as decimal text, so no float rounds them.

// The pages are in English, and so are the server's sentences and files. Numbers follow them,
// whatever the browser's language, so that one screen never has two formats.
const LOCALE = "en-GB";
const PLAY_MONEY = "FUN";
const exponents = new Map([[PLAY_MONEY, 2]]);
const formats = new Map();

/** Decimal places come from the server alone, because browsers disagree with ISO 4217 on some. */
export function learnCurrency(code, exponent) {
  exponents.set(code, exponent);
}

/** Learns every exponent in an answer. Returns whether all of its currencies are then known. */
export function learnCurrenciesIn(answer) {
  const named = new Set();
  (function visit(value) {
    if (value === null || typeof value !== "object") return;
    if (typeof value.currency === "string") {
      named.add(value.currency);
      if (Number.isInteger(value.exponent)) learnCurrency(value.currency, value.exponent);
    }
    Object.values(value).forEach(visit);
  })(answer);
  return [...named].every((code) => exponents.has(code));
}

/** Undefined until the server has said. */
export const exponentOf = (currency) => exponents.get(currency);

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
  if (places === undefined) return `${count(amount)} minor units of ${currency}`;
  const name = `${currency} ${places} ${signed} ${compact}`;
  if (!formats.has(name)) {
    const digits = compact
      ? { notation: "compact", minimumFractionDigits: 0, maximumFractionDigits: 1 }
      : { minimumFractionDigits: places, maximumFractionDigits: places };
    const signDisplay = signed ? "exceptZero" : "negative";
    const options = { style: "currency", currency, signDisplay, ...digits };
    formats.set(name, new Intl.NumberFormat(LOCALE, options));
  }
  return formats.get(name).format(decimal(Math.round(amount), currency));
}

/** The server's sentences write "1,010.50 EUR". This gives them the format of `money`. */
export const withReadableMoney = (text) =>
  text.replace(/\b(\d[\d,]*(?:\.(\d+))?) ([A-Z]{3})\b/g, (written, figure, fraction, currency) =>
    exponentOf(currency) === (fraction?.length ?? 0)
      ? money(Number(figure.replace(/\D/g, "")), currency)
      : written,
  );

/**
 * Minor units from "10.50" or "10,50", or null. Grouping is refused, since "1,000" is one to
 * half the world and a thousand to the rest.
 */
export function parseMoney(text, currency) {
  const places = exponentOf(currency);
  const found = /^([-+]?)(\d{1,13})(?:([.,])(\d+))?$/.exec(text.trim());
  const [, sign, whole, point, fraction = ""] = found ?? [];
  if (!found || places === undefined) return null;
  if (fraction.length > places || (point === "," && fraction.length === 3)) return null;
  const amount = Number(sign + whole + fraction.padEnd(places, "0"));
  return Number.isSafeInteger(amount) ? amount : null;
}

const counts = new Intl.NumberFormat(LOCALE);
export const count = (number) => (number === null ? "—" : counts.format(number));

export const percent = (value, places = 2, mostPlaces = places) =>
  value === null || value === undefined
    ? "—"
    : `${value.toLocaleString(LOCALE, { minimumFractionDigits: places, maximumFractionDigits: mostPlaces })}%`;

export const shortId = (id) => `…${id.slice(-8)}`;

/** "blackjack-six-deck" is "Blackjack six deck". */
export const words = (name) => sentence(name.replace(/[-_.]/g, " "));
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
