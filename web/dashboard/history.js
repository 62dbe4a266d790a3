/** How many readings are kept. */
export const LENGTH = 60;
/** How many of the latest make up a figure that is shown as a number. */
const RECENT = 3;

/**
 * @typedef {object} Reading
 * @property {number} seconds Since the reading before.
 * @property {Record<string, number>} gains What each counter gained in that time.
 */

/** Turns counters that only rise into recent rates. */
export class History {
  /** @type {Reading[]} */
  readings = [];
  /** @type {{totals: Record<string, number>, at: number} | null} */
  #last = null;

  /**
   * @param {Record<string, number>} totals
   * @param {number} at In milliseconds.
   * @returns {Reading["gains"] | null} Null for the first totals, and for those after a restart.
   */
  add(totals, at) {
    const last = this.#last;
    this.#last = { totals, at };
    if (!last || at <= last.at) return null;
    const gains = Object.fromEntries(
      Object.entries(totals).map(([name, total]) => [name, total - (last.totals[name] ?? 0)]));
    if (Object.values(gains).some((gain) => gain < 0)) return null;
    keep(this.readings, { seconds: (at - last.at) / 1000, gains });
    return gains;
  }

  /**
   * The recent rate of these counters together, in events a second.
   * @param {...string} names
   */
  rate(...names) {
    return rateOver(this.readings.slice(-RECENT), names);
  }

  /**
   * The rate in each reading.
   * @param {...string} names
   */
  series(...names) {
    return this.readings.map((reading) => rateOver([reading], names));
  }
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {Item} latest
 */
export function keep(items, latest) {
  if (items.push(latest) > LENGTH) items.shift();
}

/**
 * @param {Reading[]} readings
 * @param {string[]} names
 */
function rateOver(readings, names) {
  let events = 0;
  let seconds = 0;
  for (const reading of readings) {
    seconds += reading.seconds;
    for (const name of names) events += reading.gains[name] ?? 0;
  }
  return events && events / seconds;
}
