/** @import { Tone } from "./types.js" */
import { button, clipped, make, show } from "./dom.js";
import { number } from "./format.js";

/** @typedef {{name: string, detail: string, tone: Tone}} Entry */

/** A titled list of things with a state. It shows the troubled ones first, and the rest on request. */
export class Roster {
  #title = make("h3", "label");
  #list = make("ul");
  #more = button("", () => {
    this.#whole = !this.#whole;
    this.draw(this.#entries);
  });
  #whole = false;
  /** @type {Entry[]} */
  #entries = [];
  #short;

  /**
   * @param {string} title
   * @param {number} short How many it shows at first.
   */
  constructor(title, short) {
    this.#title.append(title);
    this.#short = short;
    this.#more.className = "link";
    this.element = make("section", "roster", this.#title, this.#list, this.#more);
    this.element.hidden = true;
  }

  /** @param {Entry[]} entries */
  draw(entries) {
    this.#entries = entries;
    const sorted = [...entries].sort((one, other) => Number(one.tone === "good") - Number(other.tone === "good"));
    show(this.#list, ...sorted.slice(0, this.#whole ? Infinity : this.#short).map(({ name, detail, tone }) =>
      make("li", tone, make("i", "dot"), clipped("name", name), clipped("detail", detail))));
    this.element.hidden = entries.length === 0;
    this.#more.hidden = entries.length <= this.#short;
    show(this.#more, this.#whole ? "Show fewer" : `Show all ${number(entries.length)}`);
  }
}
