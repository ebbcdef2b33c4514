// What the periods of a /v1/figures answer are called.
import { shortDay } from "../../../lib/time.js";

/** The chosen period's name, then each earlier one's. */
export function namesOf({ from, to, today }) {
  if (from !== to) return ["This period", "Period before"];
  return to === today ? ["Today", "Yesterday", "Last week"] : [to, "Day before", "Week before"];
}

/** Hours are those of the gaming day's own zone, as the page's heading says. */
export function labelsOf({ by, zone, series, earlier }) {
  const asHour = new Intl.DateTimeFormat("en-GB", { timeStyle: "short", timeZone: zone });
  if (by === "day") return series.map(({ day }) => shortDay(day));
  // Today's later hours have not begun, but yesterday's are drawn.
  const hours = Math.max(...[{ series }, ...earlier].map((period) => period.series.length));
  const start = Date.parse(series[0].starts_at);
  return Array.from({ length: hours }, (_, hour) => asHour.format(start + hour * 3_600_000));
}
