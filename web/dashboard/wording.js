// Puts decisions into words.

/** @import { Decision, Tone } from "./types.js" */
import { counted, percent } from "./format.js";

/** @typedef {[tone: Tone, what: string, why: string]} Words */

/** @type {Record<string, string>} Why a call or an attempt ended. */
const REASONS = {
  overloaded: "the dependency asked for less load",
  failed: "the dependency answered with an error",
  timeout: "no reply came in time",
  unreachable: "no connection could be made",
  "connection-lost": "the connection broke",
  "rate-limited": "the rate limit was reached",
  "breaker-open": "the breaker was open",
  "bulkhead-full": "the bulkhead had no permit free",
  "out-of-resources": "the sidecar had no descriptor or thread to spare",
  "no-members": "no member of the service was ready",
  "fallback-forced": "the fallback was forced on",
};

/** @type {Record<string, string>} Why no retry or hedge was sent. */
const RESTRAINTS = {
  permanent: "that kind of failure is not retried",
  unsafe: "it may have run, and is not safe to repeat",
  attempts: "no attempts were left",
  allowance: "the hops above had left no retries",
  breaker: "the breaker was not closed",
  deadline: "too little time was left",
  budget: "the budget was spent",
  load: "the dependency or the bulkhead was busy",
  losing: "recent hedges seldom won",
  endpoint: "there was no other endpoint",
};

/** @type {(decision: Decision) => Record<string, Words>} By kind and cause. */
const changes = ({ endpoint, window }) => ({
  "breaker open": ["bad", "Breaker opened", window
    ? `of ${counted(window.calls, "call")}, ${percent(window.failure_rate)} failed and ${percent(window.slow_rate)} were slow`
    : "its probes did not pass"],
  "breaker half-open": ["warning", "Breaker half-open", "its wait is over, so a few calls probe"],
  "breaker closed": ["good", "Breaker closed", "its probes passed, or an override ended"],
  "breaker forced-open": ["refused", "Breaker forced open", "by an override"],
  "breaker forced-closed": ["refused", "Breaker forced closed", "by an override"],
  "fallback on": ["refused", "Fallback forced on", "by an override"],
  "fallback off": ["refused", "Fallback forced off", "by an override"],
  "fallback lifted": ["good", "Fallback no longer forced", "the override ended"],
  "endpoint ejected": ["bad", `Ejected ${endpoint}`, "it fails more than its peers"],
  "endpoint down": ["bad", `Left out ${endpoint}`, "it fails its health checks"],
  "endpoint up": ["good", `Took back ${endpoint}`, "it passes its health checks"],
});

/** @type {(decision: Decision) => Record<string, Words>} By kind. */
function runs({ count, cause = "" }) {
  const calls = counted(count, "call");
  const reason = REASONS[cause] ?? cause;
  const restraint = RESTRAINTS[cause] ?? cause;
  return {
    refused: ["refused", `Refused ${calls}`, reason],
    "would-refuse": ["quiet", `Would have refused ${calls}`, `${reason}, but that stage only observes`],
    failed: ["bad", `Gave up on ${calls}`, reason],
    retried: ["warning", `Retried ${counted(count, "attempt")}`, reason],
    "not-retried": ["quiet", `Did not retry ${calls}`, restraint],
    hedged: ["quiet", `Hedged ${calls}`, "the first attempt was slow, or the two were tied"],
    "not-hedged": ["quiet", `Did not hedge ${calls}`, restraint],
    "fell-back": ["warning", `Fell back on ${calls}`, reason && `mostly because ${reason}`],
  };
}

/** @type {(decision: Decision) => boolean} Whether it bears on later calls, and not just on some that have ended. */
export const isChange = ({ kind }) => ["breaker", "fallback", "endpoint"].includes(kind);

/** @type {(decision: Decision) => Words} */
export function inWords(decision) {
  const { kind, cause = "" } = decision;
  return (isChange(decision) ? changes(decision)[`${kind} ${cause}`] : runs(decision)[kind]) ?? ["quiet", kind, cause];
}
