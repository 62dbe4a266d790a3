/** @import { Dependency, Override, Route, Tone } from "./types.js" */
import { routeTitle } from "./format.js";
import { History, keep } from "./history.js";

/** The reasons with which calls end, in groups. */
export const ENDINGS = {
  answered: ["ok", "caller-fault", "withheld"],
  failed: ["failed", "timeout", "unreachable", "connection-lost", "overloaded"],
  refused: ["rate-limited", "breaker-open", "bulkhead-full", "out-of-resources", "no-members", "fallback-forced"],
  cancelled: ["cancelled"],
};

/** Retries are the earliest sign of trouble, so a share well below the usual budget of 10% counts. */
export const NOTABLE_RETRY_SHARE = 0.05;

/** One route of one dependency: its latest state, and what the page has seen of it. */
export class Pipeline {
  history = new History();
  /** @type {{mean: number | null, p50: number | null, p99: number | null}[]} */
  latencies = [];
  /** @type {Override[]} */
  overrides = [];

  /**
   * @param {Dependency} dependency
   * @param {Route} route
   */
  constructor(dependency, route) {
    this.dependency = dependency;
    this.route = route;
    this.title = routeTitle(dependency.name, route.name);
  }

  /**
   * @param {Dependency} dependency
   * @param {Route} route
   * @param {number} at In milliseconds.
   */
  update(dependency, route, at) {
    this.dependency = dependency;
    this.route = route;
    this.overrides = [];
    const { calls, attempts, retries, fallbacks, hedge, timed_calls, timed_seconds } = route;
    const totals = { ...calls, attempts, retries, fallbacks, timed_calls, timed_seconds, hedges: hedge?.sent ?? 0 };
    const gains = this.history.add(totals, at);
    if (!gains) return;
    keep(this.latencies, {
      mean: gains.timed_calls ? gains.timed_seconds / gains.timed_calls : null,
      // The percentiles are of successes, so without any they describe the past.
      p50: gains.ok ? route.p50_seconds : null,
      p99: gains.ok ? route.p99_seconds : null,
    });
  }

  get callRate() {
    return this.history.rate(...Object.keys(this.route.calls));
  }

  get retryShare() {
    return this.history.rate("retries") / this.history.rate("attempts") || 0;
  }

  /** @param {string} stage */
  forced(stage) {
    return this.overrides.find((override) => override.stage === stage)?.position;
  }

  /** @returns {{tone: Tone, text: string, troubled: boolean}} The worst that is true of it. */
  verdict() {
    const trouble = this.#trouble();
    if (trouble) return { tone: trouble[0], text: trouble[1], troubled: true };
    if (this.callRate === 0) return { tone: "quiet", text: "Idle", troubled: false };
    return { tone: "good", text: "Healthy", troubled: false };
  }

  /** @returns {[Tone, string] | null} */
  #trouble() {
    const breaker = this.route.breaker?.state;
    const failures = this.history.rate(...ENDINGS.failed);
    if (this.overrides.length > 0) return ["refused", "Overridden"];
    if (breaker === "open") return ["bad", "Breaker open"];
    if (breaker === "half-open") return ["warning", "Probing"];
    if (failures > this.callRate / 2) return ["bad", "Failing"];
    if (this.history.rate(...ENDINGS.refused) > 0) return ["warning", "Refusing calls"];
    if (failures > 0) return ["warning", "Some calls fail"];
    if (this.retryShare > NOTABLE_RETRY_SHARE) return ["warning", "Retrying"];
    if (this.dependency.endpoints.some(({ state }) => state !== "in-use")) return ["warning", "Unhealthy endpoint"];
    return null;
  }
}
