// Every screen shows times in the casino's zone, and means gaming days when it names a day.

/** From /v1/me. `today` is the gaming day, which begins at `cutoffHour` in `zone`. */
export const calendar = { zone: "UTC", cutoffHour: 0, today: null };

let formats = formatsIn("UTC");
let eras = [];

export function learnCalendar(caller) {
  formats = formatsIn(caller.zone);
  eras = caller.eras.map((era) => ({ ...era, formats: formatsIn(era.zone) }));
  Object.assign(calendar, { zone: formats.timeZone, cutoffHour: caller.cutoff_hour, today: caller.today });
}

/** A browser that does not know the zone shows UTC, and says so. */
function formatsIn(timeZone) {
  try {
    return {
      timeZone,
      // Swedish writes a time as "2026-01-31 18:00:00", which no reader can mistake.
      moment: new Intl.DateTimeFormat("sv-SE", { dateStyle: "short", timeStyle: "medium", timeZone }),
      zone: new Intl.DateTimeFormat("en-GB", { timeZoneName: "short", timeZone }),
    };
  } catch {
    return formatsIn("UTC");
  }
}

/** "2026-01-31 18:00:00" on the casino's wall clock. */
export const dateTime = (time) => (time ? formats.moment.format(new Date(time)) : "—");
export const clockTime = (time) => dateTime(time).slice(11);

/** "CET" or "GMT+9": the zone as it stood at that time, which tells summer from winter. */
export const zoneAt = (time) => formats.zone.formatToParts(new Date(time)).at(-1).value;

/** For a sentence, where no heading gives the zone: "2026-01-31 18:00 CET". */
export const zonedTime = (time) => `${dateTime(time).slice(0, -3)} ${zoneAt(time)}`;

/** A column's or a field's title, with the zone: "Opened (Asia/Tokyo)". */
export const inZone = (title) => `${title} (${calendar.zone})`;

/** The gaming day of a time, by the zone and the cut-off that were in force then. */
export function gamingDay(time) {
  const index = eras.findLastIndex((era) => Date.parse(era.starts_at) <= Date.parse(time));
  const era = eras[Math.max(index, 0)];
  const [date, clock] = era.formats.moment.format(new Date(time)).split(" ");
  const day = Number(clock.slice(0, 2)) < era.cutoff_hour ? addDays(date, -1) : date;
  // An era's first day starts when the last era's day ends, which may be before its own cut-off.
  return index >= 0 && day < era.first_day ? era.first_day : day;
}

/** The moments at which the casino's clock read "2026-01-31T18:00": two if it was put back then. */
export function momentsAt(wallClock) {
  const asUtc = (text) => Date.parse(`${text.replace(" ", "T")}Z`);
  const read = asUtc(wallClock);
  if (Number.isNaN(read)) return [];
  const byOffsetAt = (moment) => read - (asUtc(dateTime(moment)) - moment);
  const near = [read - 86_400_000, read + 86_400_000].map(byOffsetAt);
  const exact = near.filter((moment) => asUtc(dateTime(moment)) === read);
  return exact.length ? exact : near;
}

export const addDays = (day, days) =>
  new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10);

/** "2026-01-31" is "31 Jan". */
export const shortDay = (day) => shortDays.format(new Date(day));
const shortDays = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  timeZone: "UTC",
});

const RFC_3339 = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)/g;

/** The server's sentences give times as programs write them. */
export const withReadableTimes = (text) =>
  text.replace(RFC_3339, (time) => (Number.isNaN(Date.parse(time)) ? time : zonedTime(time)));
