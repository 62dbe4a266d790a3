/** @import { Decision, Order, Status } from "./types.js" */
import { ask, Poller, Refusal } from "./api.js";
import { Board } from "./board.js";
import { Decisions } from "./decisions.js";
import { clipped, make, show } from "./dom.js";
import { childEntry, memberEntry, overrideEntry, storeEntry } from "./entries.js";
import { clock, duration } from "./format.js";
import { Roster } from "./roster.js";
import { isChange } from "./wording.js";

/** Follows one sidecar. */
export class Dashboard {
  #name = make("h1");
  #state = make("span", "state");
  #notices = Object.assign(make("div", "notices"), { role: "alert" });
  #overrides = new Roster("Overrides", 5);
  #children = new Roster("Supervised children", 5);
  #members = new Roster("Members", 5);
  #store = new Roster("Store", 1);
  #changes = new Decisions("Recent changes", "changes", "No breaker, endpoint or override has changed.");
  #decisions = new Decisions("Recent decisions", "", "None yet. Calls that simply succeed are not listed.");
  #lastHeard = "";
  #stopped = false;
  #base;
  #board;
  #poller;

  /**
   * @param {string} base What comes before "api/status" in its URL.
   * @param {((order: Order) => void) | null} onOrder Without it, there are no switches.
   */
  constructor(base, onOrder) {
    this.#base = base;
    this.#board = new Board(onOrder);
    const panels = [this.#overrides, this.#children, this.#members, this.#store, this.#changes, this.#decisions];
    this.element = make("div", "dashboard",
      make("header", "masthead", this.#name, this.#state),
      this.#notices,
      make("div", "columns", this.#board.element, make("aside", "", ...panels.map(({ element }) => element))));
    this.#poller = new Poller(() => this.#poll());
  }

  refresh() {
    this.#poller.hurry();
  }

  destroy() {
    this.#stopped = true;
    this.#poller.stop();
    this.#board.clear();
    this.element.remove();
  }

  async #poll() {
    const at = performance.now();
    let replies;
    try {
      replies = await Promise.all([ask(`${this.#base}api/status`), ask(`${this.#base}api/decisions`)]);
    } catch (error) {
      return this.#showSilence(error);
    }
    if (!this.#stopped) this.#draw(replies[0], replies[1].decisions, at);
  }

  /**
   * @param {Status} status
   * @param {Decision[]} decisions
   * @param {number} at In milliseconds.
   */
  #draw(status, decisions, at) {
    this.#lastHeard = clock(0);
    this.element.classList.remove("silent");
    document.title = `${status.service} · Ballast`;
    show(this.#name, clipped("name", status.service));
    const unready = status.stopping ? "Stopping" : "Not ready";
    show(this.#state,
      status.ready ? make("span", "badge good", "Ready") : make("span", "badge warning", unready),
      make("span", "aside", `up ${duration(Math.max(status.uptime_seconds, 1))} · Ballast ${status.version}`));
    show(this.#notices,
      notice("The file was not reloaded, and the last good one stays in force.", status.reloads.problem),
      notice("The coordinator of the members does not answer.", status.members?.coordinator?.failure));
    this.#board.update(status, at);
    this.#overrides.draw(status.switches.map(overrideEntry));
    this.#children.draw(status.children.map(childEntry));
    this.#members.draw(status.members?.known.map(memberEntry) ?? []);
    this.#store.draw(status.store ? [storeEntry(status.store)] : []);
    this.#changes.draw(decisions.filter(isChange));
    this.#decisions.draw(decisions.filter((decision) => !isChange(decision)));
  }

  /** @param {unknown} error */
  #showSilence(error) {
    const cause = error instanceof Refusal ? ` (${error.message})` : "";
    const age = this.#lastHeard && `What you see is from ${this.#lastHeard}. `;
    this.element.classList.add("silent");
    show(this.#state, make("span", "badge bad", "No answer"));
    show(this.#notices, notice(`The sidecar does not answer${cause}.`, `${age}This page keeps trying.`));
  }
}

/**
 * @param {string} headline
 * @param {string | null | undefined} detail Without it, there is no notice.
 */
function notice(headline, detail) {
  return detail ? make("p", "notice", make("b", "", headline), " ", detail) : null;
}
