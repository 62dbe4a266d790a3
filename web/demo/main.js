/** @import { Demo } from "./controls.js" */
import { ask, Poller, post } from "../dashboard/api.js";
import { Dashboard } from "../dashboard/dashboard.js";
import { Choice, make, show } from "../dashboard/dom.js";
import { Controls } from "./controls.js";

const SIDECARS = ["gateway", "orders", "inventory", "coupons", "payment"];

const problem = Object.assign(make("div"), { role: "alert" });
const controls = new Controls(order);
const tabs = new Choice("sidecar", Object.fromEntries(SIDECARS.map((name) => [name, name])), watch);
const ownPage = Object.assign(make("a", "", "Its own dashboard, with switches"), { target: "_blank" });
const viewer = make("div", "viewer", make("nav", "", ownPage, make("span", "label", "Sidecar"), tabs.element));
document.querySelector("footer")?.before(controls.element, problem, viewer);

/** @type {Dashboard | null} */
let dashboard = null;
let watched = "";

const poller = new Poller(async () => {
  /** @type {Demo | null} */
  const demo = await ask("api/demo").catch(() => null);
  controls.element.inert = !demo; // the dashboard says why
  if (!demo) return;
  controls.draw(demo);
  ownPage.href = `http://${demo.admin[watched]}/`;
});
watch("orders");

/** @param {string} sidecar */
function watch(sidecar) {
  watched = sidecar;
  tabs.press(sidecar);
  dashboard?.destroy();
  dashboard = new Dashboard(`sidecars/${sidecar}/`, null);
  viewer.append(dashboard.element);
  poller.hurry();
}

/**
 * @param {string} subject
 * @param {string} word
 */
async function order(subject, word) {
  try {
    await post(`api/demo/${subject}/${word}`);
    show(problem);
  } catch (error) {
    show(problem, make("p", "notice", `That was not done: ${error instanceof Error ? error.message : error}`));
  }
  poller.hurry();
}
