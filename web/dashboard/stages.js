/** @import { Pipeline } from "./pipeline.js" */
/** @import { Tone } from "./types.js" */
import { clipped, make } from "./dom.js";
import { capitalised, counted, duration, number, percent, perSecond } from "./format.js";
import { NOTABLE_RETRY_SHARE } from "./pipeline.js";

/** @typedef {{value: string, note: string, tone?: Tone | false}} Tile A tone shows that the stage is acting. */

/** @type {Tile} */
const OFF = { value: "Off", note: "", tone: "quiet" };

/**
 * @param {Pipeline} pipeline
 * @param {string} reason
 * @returns {{note: string, tone: Tone} | null}
 */
function refusals({ history }, reason) {
  const rate = history.rate(reason);
  return rate > 0 ? { note: `refusing ${perSecond(rate)}`, tone: "refused" } : null;
}

/** @type {Record<string, (pipeline: Pipeline) => Tile>} In the order in which a call meets them. */
const STAGES = {
  "Rate limit"(pipeline) {
    const { calls_per_second: limit, rate_is_per_tenant: perTenant } = pipeline.route.settings;
    if (limit === null) return OFF;
    const note = perTenant ? "for each tenant" : `${percent(pipeline.callRate / limit)} used`;
    return { value: perSecond(limit), note, ...refusals(pipeline, "rate-limited") };
  },

  Breaker(pipeline) {
    const { breaker } = pipeline.route;
    const forced = pipeline.forced("breaker");
    if (forced) return { value: `Forced ${forced}`, note: "", tone: "refused", ...refusals(pipeline, "breaker-open") };
    if (!breaker) return OFF;
    const { state, failure_rate: failed, slow_rate: slow } = breaker;
    const window = slow > failed ? `${percent(slow)} slow` : `${percent(failed)} failed`;
    const note = refusals(pipeline, "breaker-open")?.note ?? window;
    return { value: capitalised(state), note, tone: state !== "closed" && (state === "open" ? "bad" : "warning") };
  },

  Bulkhead(pipeline) {
    const { bulkhead } = pipeline.route;
    if (!bulkhead) return OFF;
    return {
      value: `${number(bulkhead.in_use)} of ${number(bulkhead.limit)}`,
      note: bulkhead.waiting > 0 ? `${number(bulkhead.waiting)} waiting` : "permits in use",
      tone: bulkhead.waiting > 0 && "warning",
      ...refusals(pipeline, "bulkhead-full"),
    };
  },

  Timeout({ route, history }) {
    if (route.settings.timeout_seconds === null) return OFF;
    const rate = history.rate("timeout");
    const note = rate > 0 ? `${perSecond(rate)} time out` : "none time out";
    return { value: duration(route.settings.timeout_seconds), note, tone: rate > 0 && "bad" };
  },

  "Retry share"({ route, history, retryShare }) {
    if (route.settings.attempts === 1 && !route.hedge && retryShare === 0) return OFF;
    const tokens = route.retry_tokens;
    let note = tokens === null ? "no budget" : `${counted(Math.floor(tokens), "token")} left`;
    if (route.hedge) note = `hedging ${perSecond(history.rate("hedges"))}`;
    return { value: percent(retryShare), note, tone: retryShare > NOTABLE_RETRY_SHARE && "warning" };
  },

  Fallback(pipeline) {
    const { route, history, dependency } = pipeline;
    if (route.settings.fallback.length === 0) return { ...OFF, value: "None" };
    const waiting = dependency.queue?.waiting;
    const note = waiting ? `${number(waiting)} queued` : route.settings.fallback.join(", ");
    const forced = pipeline.forced("fallback");
    if (forced) return { value: `Forced ${forced}`, note, tone: "refused" };
    const rate = history.rate("fallbacks");
    return rate > 0 ? { value: perSecond(rate), note, tone: "warning" } : { value: "Standby", note };
  },
};

/** @param {Pipeline} pipeline */
export function stageTiles(pipeline) {
  return Object.entries(STAGES).map(([name, describe]) => {
    const { value, note, tone } = describe(pipeline);
    return make("li", `stage ${tone || ""}`, make("span", "label", name), clipped("value", value), clipped("note", note));
  });
}
