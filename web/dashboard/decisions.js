/** @import { Decision } from "./types.js" */
import { clipped, make, show } from "./dom.js";
import { capitalised, clock } from "./format.js";
import { inWords } from "./wording.js";

/** A list of recent decisions. */
export class Decisions {
  #list = make("ol");
  #whenEmpty;

  /**
   * @param {string} title
   * @param {string} classes
   * @param {string} whenEmpty
   */
  constructor(title, classes, whenEmpty) {
    this.#whenEmpty = whenEmpty;
    this.element = make("section", `decisions ${classes}`, make("h3", "label", title), this.#list);
  }

  /** @param {Decision[]} decisions */
  draw(decisions) {
    if (decisions.length > 0) show(this.#list, ...decisions.map(withoutOldWindow).map(item));
    else show(this.#list, make("li", "empty", this.#whenEmpty));
  }
}

/**
 * A breaker that opens again after probing still reports the calls that first opened it.
 * @param {Decision} decision
 * @param {number} place
 * @param {Decision[]} all The latest first.
 */
function withoutOldWindow(decision, place, all) {
  if (!decision.window) return decision;
  const before = all.slice(place + 1).find(({ policy, kind }) => policy === decision.policy && kind === "breaker");
  return before?.cause === "half-open" ? { ...decision, window: undefined } : decision;
}

/** @param {Decision} decision */
function item(decision) {
  const [tone, what, why] = inWords(decision);
  const when = [...new Set([decision.first_seconds_ago, decision.last_seconds_ago].map(clock))].join("–");
  return make("li", tone,
    make("i", "dot"),
    make("div", "where", clipped("name", decision.policy), make("time", "", when)),
    make("div", "what", what),
    make("div", "why", capitalised(why)));
}
