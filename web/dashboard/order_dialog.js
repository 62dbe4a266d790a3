/** @import { Order } from "./types.js" */
import { post, Refusal } from "./api.js";
import { button, make, show } from "./dom.js";
import { capitalised, routeTitle } from "./format.js";

/** @type {Record<string, string>} */
const EFFECTS = {
  open: "Every call will be refused, and will fall back if it may.",
  closed: "Calls will pass, however many fail.",
  on: "Calls that a fallback may take will go straight to it.",
  off: "No call will fall back.",
  lift: "The sidecar will decide again, unless its file forces this stage.",
};

const SPANS = { "1m": "1 minute", "15m": "15 minutes", "1h": "1 hour", forever: "Until it is lifted" };

/** Has the operator confirm an order, and sends it. A token is kept only until the page is left. */
export class OrderDialog {
  /** @type {Order | null} */
  #order = null;
  #question = make("h2");
  #effect = make("p");
  #span = make("select", "", ...Object.entries(SPANS).map(([value, label]) => new Option(label, value, value === "15m")));
  #spanField = make("label", "", "For", this.#span);
  #token = Object.assign(make("input"), { type: "password", autocomplete: "off" });
  #tokenField = make("label", "", "BALLAST_ADMIN_TOKEN", this.#token);
  #problem = Object.assign(make("p", "problem"), { role: "alert" });
  #confirm = make("button", "primary");
  #form = make("form", "", this.#question, this.#effect, this.#spanField, this.#tokenField, this.#problem,
    make("div", "buttons", button("Cancel", () => this.element.close()), this.#confirm));
  /** @type {HTMLDialogElement} */
  element = make("dialog", "", this.#form);

  /** @param {() => void} onObeyed */
  constructor(onObeyed) {
    this.#form.onsubmit = async (event) => {
      event.preventDefault();
      this.#confirm.disabled = true;
      try {
        await this.#send();
        this.element.close();
        onObeyed();
      } catch (error) {
        this.#explain(error);
      }
      this.#confirm.disabled = false;
    };
  }

  /** @param {Order} order */
  propose(order) {
    const { dependency, route, stage, position } = order;
    const subject = `the ${stage} of ${routeTitle(dependency, route)}`;
    const lifts = position === "lift";
    this.#order = order;
    show(this.#question, lifts ? `Stop forcing ${subject}?` : `Force ${subject} ${position}?`);
    show(this.#effect, EFFECTS[position]);
    show(this.#confirm, lifts ? "Lift" : `Force ${position}`);
    show(this.#problem);
    this.#span.value = "15m";
    this.#spanField.hidden = lifts;
    this.#tokenField.hidden = true;
    this.element.showModal();
  }

  #send() {
    const token = this.#token.value.trim();
    // A header could not carry it, and no sidecar has such a token.
    if (/[^!-~]/.test(token)) throw new Refusal(401, "");
    return post("api/switches", { ...this.#order, ...(!this.#spanField.hidden && { for: this.#span.value }) }, token);
  }

  /** @param {unknown} error */
  #explain(error) {
    if (!(error instanceof Refusal)) {
      show(this.#problem, "The sidecar did not answer, so the order may or may not hold.");
    } else if (error.status === 401) {
      show(this.#problem, this.#token.value ? "That is not the sidecar's token." : "This sidecar needs its token.");
      this.#tokenField.hidden = false;
      this.#token.select();
    } else {
      show(this.#problem, `${capitalised(error.message)}.`);
    }
  }
}
