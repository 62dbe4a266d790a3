import { make, show } from "./dom.js";
import { LENGTH } from "./history.js";

/** @type {typeof import("chart.js").Chart} Loaded before the modules, as a classic script. */
const Chart = Reflect.get(window, "Chart");

/** @param {string} name Of a colour in the style sheet. */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * The least round number that is not below `value`.
 * @param {number} value
 */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 1.5, 2, 3, 4, 6, 8].find((step) => step * power >= value) ?? 10);
}

/** A small chart of the recent readings, the latest on the right. */
export class Plot {
  #legend = make("span", "legend");
  #format;
  #series;
  #chart;

  /**
   * @param {string} title
   * @param {"bar" | "line"} type Bars are stacked.
   * @param {Record<string, string>} series The name of each, and of its colour.
   * @param {(value: number) => string} format
   */
  constructor(title, type, series, format) {
    const canvas = Object.assign(make("canvas"), { role: "img", ariaLabel: `${title}, lately` });
    const caption = make("figcaption", "", make("span", "label", title), this.#legend);
    this.element = make("figure", "plot", caption, make("div", "", canvas));
    this.#format = format;
    this.#series = Object.entries(series);
    const stacked = type === "bar";
    this.#chart = new Chart(canvas, {
      type,
      data: {
        labels: Array.from({ length: LENGTH }, (_, i) => i),
        datasets: this.#series.map(([, tone]) => ({
          data: /** @type {(number | null)[]} */ ([]),
          backgroundColor: colour(tone),
          borderColor: colour(tone),
        })),
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        events: [],
        plugins: { legend: { display: false }, tooltip: { enabled: false } },
        datasets: { bar: { categoryPercentage: 1, barPercentage: 0.75 } },
        elements: { point: { radius: 0.6 }, line: { borderWidth: 1.5 } },
        scales: {
          x: { display: false, stacked },
          y: {
            stacked,
            beginAtZero: true,
            afterDataLimits: (axis) => (axis.max = roundUp(axis.max)),
            afterFit: (axis) => (axis.width = 48),
            afterBuildTicks: (axis) => (axis.ticks = [{ value: 0 }, { value: axis.max }]),
            bounds: "data",
            grid: { color: colour("grid"), drawBorder: false, drawTicks: false },
            ticks: {
              padding: 6,
              color: colour("quiet"),
              font: { size: 10, family: getComputedStyle(document.body).fontFamily },
              callback: (value) => format(Number(value)),
            },
          },
        },
      },
    });
  }

  /** @param {{points: (number | null)[], now: number | null}[]} lines A series with no `now` has no legend. */
  draw(lines) {
    lines.forEach(({ points }, i) => {
      this.#chart.data.datasets[i].data = [...Array(LENGTH - points.length).fill(null), ...points];
    });
    this.#chart.update();
    show(this.#legend, ...lines.map(({ now }, i) => {
      const [name, tone] = this.#series[i];
      return now === null ? null : make("span", tone, make("i", "dot"), make("b", "", this.#format(now)), ` ${name}`);
    }));
  }

  destroy() {
    this.#chart.destroy();
  }
}
