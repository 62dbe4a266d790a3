/** @import { Order, Status } from "./types.js" */
import { Card } from "./card.js";
import { button, make, show } from "./dom.js";
import { counted, number } from "./format.js";
import { Pipeline } from "./pipeline.js";

/** Every pipeline is followed, but only this many are drawn. */
const PAGE = 8;

/** @param {{dependency: string, route: string}} subject */
const keyOf = ({ dependency, route }) => `${dependency}\n${route}`;

/** The cards of all pipelines. If they need several pages, those in trouble come first. */
export class Board {
  /** @type {Map<string, Pipeline>} */
  #pipelines = new Map();
  /** @type {Map<Pipeline, Card>} */
  #cards = new Map();
  #page = 0;
  #search = Object.assign(make("input"), { type: "search", placeholder: "Find by name", ariaLabel: "Find by name" });
  #summary = make("span", "summary");
  #previous = button("Previous", () => this.#turnTo(this.#page - 1));
  #next = button("Next", () => this.#turnTo(this.#page + 1));
  #toolbar = make("div", "toolbar", this.#search, this.#summary, this.#previous, this.#next);
  #list = make("div", "cards");
  #empty = make("p", "empty");
  #onOrder;
  element = make("main", "", this.#toolbar, this.#list, this.#empty);

  /** @param {((order: Order) => void) | null} onOrder */
  constructor(onOrder) {
    this.#onOrder = onOrder;
    this.#toolbar.hidden = this.#empty.hidden = true;
    this.#search.oninput = () => this.#turnTo(0);
  }

  /**
   * @param {Status} status
   * @param {number} at In milliseconds.
   */
  update(status, at) {
    const known = this.#pipelines;
    this.#pipelines = new Map();
    for (const dependency of status.dependencies) {
      for (const route of dependency.routes) {
        const key = keyOf({ dependency: dependency.name, route: route.name });
        const pipeline = known.get(key) ?? new Pipeline(dependency, route);
        pipeline.update(dependency, route, at);
        this.#pipelines.set(key, pipeline);
      }
    }
    for (const override of status.switches) this.#pipelines.get(keyOf(override))?.overrides.push(override);
    this.#turnTo(this.#page);
  }

  clear() {
    this.#draw([]);
  }

  /** @param {number} page */
  #turnTo(page) {
    const isLong = this.#pipelines.size > PAGE;
    const words = isLong ? this.#search.value.trim().toLowerCase() : "";
    const found = [...this.#pipelines.values()].filter(({ title }) => title.toLowerCase().includes(words));
    const troubled = new Set(found.filter((pipeline) => pipeline.verdict().troubled));
    const ordered = isLong ? [...new Set([...troubled, ...found])] : found;
    const last = Math.max(Math.ceil(found.length / PAGE) - 1, 0);
    this.#page = Math.min(page, last);
    this.#draw(ordered.slice(this.#page * PAGE, (this.#page + 1) * PAGE));

    this.#toolbar.hidden = !isLong;
    this.#previous.disabled = this.#page === 0;
    this.#next.disabled = this.#page === last;
    show(this.#summary, `${counted(found.length, "pipeline")}, ${number(troubled.size)} in trouble`,
      ` · page ${number(this.#page + 1)} of ${number(last + 1)}`);
    this.#empty.hidden = found.length > 0;
    show(this.#empty, words ? "No name has that in it." : "This sidecar has no dependencies.");
  }

  /** @param {Pipeline[]} pipelines */
  #draw(pipelines) {
    for (const [pipeline, card] of this.#cards) {
      if (pipelines.includes(pipeline)) continue;
      card.destroy();
      this.#cards.delete(pipeline);
    }
    pipelines.forEach((pipeline, i) => {
      const card = this.#cards.get(pipeline) ?? new Card(pipeline, this.#onOrder);
      this.#cards.set(pipeline, card);
      const occupant = this.#list.children.item(i);
      if (occupant !== card.element) this.#list.insertBefore(card.element, occupant);
      card.draw();
    });
  }
}
