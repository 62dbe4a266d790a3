const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const fine = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const timeOfDay = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });

/** @param {number} value */
export const number = (value) => (value < 10 ? fine : whole).format(value);

/** @param {number} rate */
export const perSecond = (rate) => `${number(rate)}/s`;

/** @param {number} share */
export const percent = (share) => `${number(Math.round(1000 * share) / 10)}%`;

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${whole.format(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number | null} seconds */
export function duration(seconds) {
  if (seconds === null) return "–";
  if (seconds === 0) return "0";
  if (seconds < 1) return `${number(1000 * seconds)} ms`;
  if (seconds < 120) return `${number(seconds)} s`;
  if (seconds < 7200) return `${whole.format(seconds / 60)} min`;
  return seconds < 172800 ? `${whole.format(seconds / 3600)} h` : `${whole.format(seconds / 86400)} days`;
}

/** @param {number} secondsAgo */
export const clock = (secondsAgo) => timeOfDay.format(Date.now() - 1000 * secondsAgo);

/** @param {string} name Such as "half-open". */
export const capitalised = (name) => name.charAt(0).toUpperCase() + name.slice(1);

/**
 * @param {string} dependency
 * @param {string} route
 */
export const routeTitle = (dependency, route) => (route === "(all)" ? dependency : `${dependency} ${route}`);
