/** @import { Decision } from "./types.js" */
import { clipped, make, show } from "./dom.js";
import { capitalised, clock } from "./format.js";
import { inWords } from "./wording.js";

/** The list of recent decisions. */
export class Decisions {
  #list = make("ol");
  element = make("section", "decisions", make("h3", "label", "Recent decisions"), this.#list);

  /** @param {Decision[]} decisions */
  draw(decisions) {
    if (decisions.length > 0) show(this.#list, ...decisions.map(item));
    else show(this.#list, make("li", "empty", "None yet. Calls that simply succeed are not listed."));
  }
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
