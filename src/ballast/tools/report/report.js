// Draws each canvas from its `data-lines`. Names reach only the canvas, where they cannot become markup.
"use strict";

const style = getComputedStyle(document.body);
const colour = (name) => style.getPropertyValue(`--${name}`).trim();
const palette = colour("lines").split(" ");
const periods = JSON.parse(document.querySelector("main").dataset.periods);
const names = [];

function colourOf(name) {
  if (!names.includes(name)) names.push(name);
  return palette[names.indexOf(name) % palette.length];
}

const shading = {
  id: "shading",
  beforeDatasetsDraw({ ctx, chartArea, scales }) {
    ctx.save();
    ctx.fillStyle = colour("shade");
    for (const period of periods) {
      const [left, right] = period.map((second) => scales.x.getPixelForValue(Math.min(second, scales.x.max)));
      ctx.fillRect(left, chartArea.top, Math.max(right - left, 3), chartArea.height);
    }
    ctx.restore();
  },
};

function datasetOf({ name, points, isReference }, place) {
  const paint = isReference ? colour("faint") : colourOf(name);
  return {
    label: name,
    data: points.map(([x, y]) => ({ x, y })),
    borderColor: paint,
    backgroundColor: paint,
    // Each is a little wider than the one drawn over it, so that lines which coincide all show.
    borderWidth: isReference ? 1 : Math.min(1.25 + 0.75 * place, 3.5),
    borderDash: isReference ? [3, 3] : [],
    borderJoinStyle: "round",
    // A point between two gaps has no line to show it.
    pointRadius: points.map((_, at) => ((points[at - 1]?.[1] ?? points[at + 1]?.[1] ?? null) === null ? 3 : 0)),
  };
}

Chart.defaults.color = colour("faint");
Chart.defaults.borderColor = colour("rule");
Chart.defaults.font.family = style.fontFamily;

for (const canvas of document.querySelectorAll("canvas")) {
  new Chart(canvas, {
    type: "line",
    data: { datasets: JSON.parse(canvas.dataset.lines).map(datasetOf) },
    plugins: [shading],
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      scales: {
        x: {
          type: "linear",
          min: 0,
          grid: { display: false },
          ticks: { maxTicksLimit: 9, callback: (second) => `${Number(second.toPrecision(6))} s` },
        },
        y: { beginAtZero: true, ticks: { maxTicksLimit: 6 } },
      },
      plugins: {
        legend: { position: "bottom", labels: { boxWidth: 14, boxHeight: 2 } },
        tooltip: { callbacks: { title: ([item]) => `${item.label} s` } },
      },
    },
  });
}
