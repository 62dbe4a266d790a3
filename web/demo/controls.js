import { Choice, make, show } from "../dashboard/dom.js";
import { perSecond } from "../dashboard/format.js";
import { History } from "../dashboard/history.js";

/**
 * @typedef {object} Demo
 * @property {boolean} load
 * @property {Record<string, string>} conditions By service.
 * @property {Record<string, number>} requests By how they ended.
 * @property {Record<string, string>} admin By service.
 */

const SERVICES = ["inventory", "coupons", "payment"];
const CONDITIONS = { healthy: "Healthy", flaky: "Flaky", failing: "Failing", slow: "Slow", down: "Down" };
/** @type {Record<string, string>} */
const SYMPTOMS = {
  healthy: "Answers every request",
  flaky: "Answers one request in five with 503",
  failing: "Answers every request with 503",
  slow: "Takes 3 s to answer",
  down: "Refuses connections",
};
const ENDINGS = { succeeded: "good", degraded: "warning", failed: "bad" };

/** The buttons that break and mend the services, and what the shoppers get. */
export class Controls {
  #history = new History();
  #outcomes = make("p", "legend");
  #load;
  #services;

  /** @param {(subject: string, order: string) => void} onOrder */
  constructor(onOrder) {
    this.#load = new Choice("load", { on: "Load on", off: "Load off" }, (order) => onOrder("load", order));
    this.#services = SERVICES.map((name) => ({
      name,
      symptom: make("p", "aside"),
      choice: new Choice(name, CONDITIONS, (condition) => onOrder(name, condition)),
    }));
    this.element = make("div", "controls",
      make("section", "card", make("h2", "", "shoppers"), this.#outcomes, this.#load.element),
      ...this.#services.map(({ name, symptom, choice }) =>
        make("section", "card service", make("h2", "", name), symptom, choice.element)));
  }

  /** @param {Demo} demo */
  draw(demo) {
    this.#load.press(demo.load ? "on" : "off");
    for (const { name, symptom, choice } of this.#services) {
      choice.press(demo.conditions[name]);
      show(symptom, SYMPTOMS[demo.conditions[name]]);
    }
    this.#history.add(demo.requests, performance.now());
    show(this.#outcomes, ...Object.entries(ENDINGS).map(([ending, tone]) =>
      make("span", tone, make("i", "dot"), make("b", "", perSecond(this.#history.rate(ending))), ` ${ending}`)));
  }
}
