// Reading typed text as the number that a tree compares. Each reader gives null if it cannot.
// Microseconds are summed as BigInt, so that they are rounded once, as they are in Python.

const SECOND = 1_000_000n;
const DAY = 86_400n * SECOND;

function readNumber(text) {
  if (/^[+-]?(inf|infinity|∞)$/i.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : null;
}

function readPercent(text) {
  return readNumber(text.replace(/ ?%$/, "e-2"));
}

function readClock(text, mostHours = 23) {
  const match = /^(\d+):([0-5]\d)(?::([0-5]\d)(?:\.(\d+))?)?$/.exec(text);
  if (!match || Number(match[1]) > mostHours) return null;
  const [, hours, minutes, seconds = "0", fraction = ""] = match;
  const whole = BigInt(hours) * 3600n + BigInt(minutes) * 60n + BigInt(seconds);
  return whole * SECOND + BigInt(fraction.padEnd(6, "0").slice(0, 6));
}

function readDuration(text) {
  const [, days = "0", clock] = /^(?:(-?\d+) ?d(?:ays?)?,? ?)?(.*)$/i.exec(text);
  const rest = clock ? readClock(clock, Infinity) : 0n;
  return rest === null ? null : BigInt(days) * DAY + rest;
}

/** Split a date with an optional time into days since 1970 and microseconds since midnight. */
function readDayAndClock(text) {
  const match = /^(\d{4})-(\d\d?)-(\d\d?)(?:[T ](.+))?$/i.exec(text);
  if (!match) return null;
  const [year, month, day] = match.slice(1, 4).map(Number);
  const midnight = new Date(0);
  midnight.setUTCFullYear(year, month - 1, day);
  const clock = readClock(match[4] ?? "0:00");
  if (clock === null || !year || midnight.getUTCMonth() !== month - 1) return null;
  return { days: BigInt(midnight.getTime() / 86_400_000), clock };
}

function readDatetime(text) {
  const moment = readDayAndClock(text);
  return moment && moment.days * DAY + moment.clock;
}

function readInstant(text) {
  const zoned = /^(.*:[\d.]+) ?(?:Z|UTC|([+-])(\d\d):?(\d\d)?)$/i.exec(text);
  const [, local = text, sign, hours = "0", minutes = "00"] = zoned ?? [];
  const moment = readDatetime(local);
  const offset = readClock(`${hours}:${minutes}`);
  if (moment === null || offset === null) return null;
  return sign === "-" ? moment + offset : moment - offset;
}

/** By kind of feature. Categories and ordered levels are picked from a list, by position. */
const TYPED_KINDS = {
  number: { read: readNumber, hint: "number", wanted: "a number such as 1250.5" },
  percent: { read: readPercent, hint: "80% or 0.8", wanted: "a percentage such as 80%" },
  date: {
    read: (text) => readDayAndClock(text)?.days ?? null,
    hint: "YYYY-MM-DD",
    wanted: "a date such as 2026-03-25",
  },
  datetime: {
    read: readDatetime,
    hint: "YYYY-MM-DD hh:mm",
    wanted: "a date and time such as 2026-03-25 14:30",
  },
  instant: {
    read: readInstant,
    hint: "YYYY-MM-DD hh:mm UTC",
    wanted: "a date and time such as 2026-03-25 14:30 UTC or 2026-03-25 22:30+08:00",
  },
  time: { read: readClock, hint: "hh:mm:ss", wanted: "a time such as 14:30 or 14:30:05" },
  duration: {
    read: readDuration,
    hint: "2 days, hh:mm:ss",
    wanted: "a duration such as 1:30:00 or 2 days, 1:30:00",
  },
};

/** An entry's number: NaN if it is blank or a missing marker, and null if it is unreadable. */
function readEntry({ kind, ceiling, markers = [], markedNumbers = [] }, entry) {
  // A Chinese keyboard gives full-width digits, and typeset text a true minus sign.
  const narrowed = entry.replace(/[！-～]/g, (wide) => wide.normalize("NFKC"));
  const text = narrowed.replaceAll("−", "-").replace(/\s+/g, " ").trim();
  if (!text || markers.includes(text)) return NaN;
  const number = (TYPED_KINDS[kind]?.read ?? readNumber)(text);
  if (number === null) return null;
  if (markedNumbers.map(readNumber).includes(Number(number))) return NaN;
  const lacksSign = ceiling && !text.endsWith("%") && Math.abs(number) > ceiling;
  return lacksSign ? null : Number(number);
}
