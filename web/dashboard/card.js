/** @import { Pipeline } from "./pipeline.js" */
/** @import { Order } from "./types.js" */
import { Choice, clipped, make, show } from "./dom.js";
import { endpointEntry } from "./entries.js";
import { capitalised, duration, perSecond } from "./format.js";
import { ENDINGS } from "./pipeline.js";
import { Plot } from "./plot.js";
import { Roster } from "./roster.js";
import { stageTiles } from "./stages.js";

const POSITIONS = {
  breaker: { lift: "Auto", open: "Open", closed: "Closed" },
  fallback: { lift: "Auto", on: "On", off: "Off" },
};

/** Shows one pipeline. */
export class Card {
  #heading = make("h2");
  #stages = make("ol", "stages");
  #traffic = new Plot(
    "Calls", "bar", { answered: "good", failed: "bad", refused: "refused", cancelled: "quiet" }, perSecond);
  #latency = new Plot("Latency", "line", { mean: "warning", p50: "accent", p99: "tail" }, duration);
  #endpoints = new Roster("Endpoints", 3);
  #pipeline;
  #switches;

  /**
   * @param {Pipeline} pipeline
   * @param {((order: Order) => void) | null} onOrder Without it, there are no switches.
   */
  constructor(pipeline, onOrder) {
    this.#pipeline = pipeline;
    const subject = { dependency: pipeline.dependency.name, route: pipeline.route.name };
    this.#switches = Object.entries(onOrder ? POSITIONS : {}).map(([stage, labels]) => {
      const choice = new Choice(`${stage} of ${pipeline.title}`, labels, (position) =>
        onOrder?.({ ...subject, stage, position }));
      return { stage, choice, element: make("div", "switch", make("span", "label", capitalised(stage)), choice.element) };
    });
    this.element = make("article", "card",
      make("header", "", this.#heading, ...this.#switches.map(({ element }) => element)),
      this.#stages,
      make("div", "details", this.#traffic.element, this.#latency.element, this.#endpoints.element));
  }

  draw() {
    const pipeline = this.#pipeline;
    const { dependency, route, history, latencies } = pipeline;
    const { tone, text } = pipeline.verdict();
    show(this.#heading,
      clipped("name", pipeline.title),
      dependency.inbound ? make("span", "aside", "calls to this service") : null,
      make("span", `badge ${tone}`, text));
    show(this.#stages, ...stageTiles(pipeline));
    this.#traffic.draw(Object.values(ENDINGS).map((reasons) => ({
      points: history.series(...reasons),
      now: history.rate(...reasons) || null,
    })));
    this.#latency.draw(/** @type {const} */ (["mean", "p50", "p99"]).map((figure) => ({
      points: latencies.map((latency) => latency[figure]),
      now: latencies.at(-1)?.[figure] ?? null,
    })));
    this.#endpoints.draw(dependency.endpoints.map(endpointEntry));
    for (const { stage, choice, element } of this.#switches) {
      choice.press(pipeline.forced(stage) ?? "lift");
      element.hidden = stage === "fallback" && route.settings.fallback.length === 0;
    }
  }

  destroy() {
    this.#traffic.destroy();
    this.#latency.destroy();
    this.element.remove();
  }
}
