// Chart.js in the page's own colours, light or dark. It is fetched when a chart is first drawn.
import { useLoad } from "../lib/loading.js";
import { Loaded } from "../lib/ui.js";
import { html, stylesheet, useEffect, useRef } from "../lib/view.js";

await stylesheet("/static/dashboard/chart.css");

/**
 * A series is `{ label, values, tone, kind }`. `tone` names a colour of base.css; `kind` is
 * "line", "dashes", "dots", "bars", or "band", whose values are [low, high].
 * `format` writes a value in full, `tick` on the axis. `label` says it all in words.
 */
export function Chart(chart) {
  const library = useLoad(() => import("../vendor/chart.umd.js"), []);
  return html`<${Loaded} from=${library} lines=${8}>
    ${() => html`
      <${Canvas} ...${chart} />
      <ul class="legend" aria-hidden="true">
        ${chart.series.map(({ label, tone, kind }) => html`<li><i class=${kind} style=${{ color: `var(--${tone})` }}></i>${label}</li>`)}
      </ul>
    `}
  <//>`;
}

function Canvas({ label, ...content }) {
  const canvas = useRef();
  const drawn = useRef();
  useEffect(() => () => drawn.current?.destroy(), []);
  useEffect(() => {
    function draw() {
      const config = configOf(content, canvas.current);
      if (drawn.current) Object.assign(drawn.current, config).update();
      else drawn.current = new globalThis.Chart(canvas.current, { type: "line", ...config });
    }
    draw();
    addEventListener("themechange", draw);
    return () => removeEventListener("themechange", draw);
  }, [label, JSON.stringify(content)]);
  return html`<div class="chart"><canvas ref=${canvas} role="img" aria-label=${label}></canvas></div>`;
}

/** A canvas knows neither variables nor light-dark(), so the page works the colour out. */
function colourOf(element, tone, opacity = 1) {
  element.style.color = `var(--${tone})`;
  return getComputedStyle(element).color.replace(/^rgb\((.*)\)$/, `rgba($1, ${opacity})`);
}

function datasetsOf({ label, values, tone, kind }, order, colour) {
  const shared = { label, order, borderColor: colour(tone), backgroundColor: colour(tone) };
  const line = { ...shared, borderWidth: 1.5, pointRadius: 0, pointHoverRadius: 3 };
  if (kind === "bars") {
    return [
      {
        ...shared,
        type: "bar",
        data: values,
        borderRadius: 2,
        barPercentage: 1,
        maxBarThickness: 28,
      },
    ];
  }
  if (kind === "band") {
    const edge = { ...line, borderWidth: 1, borderColor: colour(tone, 0.4) };
    return ["to", "from"].map((end, index) => ({
      ...edge,
      label: `${label} ${end}`,
      data: values.map((ends) => ends[1 - index]),
      backgroundColor: colour(tone, 0.12),
      fill: index ? "-1" : false,
    }));
  }
  if (kind === "line") {
    const pointRadius = values.map((_, index) => (index === values.length - 1 ? 3 : 0));
    return [{ ...line, data: values, borderWidth: 2.25, pointRadius }];
  }
  return [{ ...line, data: values, borderDash: kind === "dots" ? [2, 3] : [6, 4] }];
}

function configOf({ labels, series, format, tick = format, range }, canvas) {
  const colour = (tone, opacity) => colourOf(canvas, tone, opacity);
  const font = { family: getComputedStyle(canvas).fontFamily, size: 11 };
  const ticks = { color: colour("muted"), font, maxRotation: 0, autoSkipPadding: 20 };
  const datasets = series.flatMap((each, order) => datasetsOf(each, order, colour));
  const options = {
    // Figures are refreshed while people read them.
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "index", intersect: false },
    scales: {
      x: {
        ticks,
        offset: series.some(({ kind }) => kind === "bars"),
        grid: { display: false },
        border: { color: colour("line") },
      },
      y: {
        ...(range ?? { beginAtZero: true }),
        ticks: {
          ...ticks,
          maxTicksLimit: 6,
          precision: range ? 1 : 0,
          includeBounds: false,
          callback: (value) => tick(value),
        },
        grid: { color: ({ tick }) => colour(tick?.value === 0 ? "line-strong" : "line") },
        border: { display: false },
      },
    },
    plugins: {
      legend: { display: false },
      tooltip: {
        backgroundColor: colour("text"),
        titleColor: colour("surface"),
        bodyColor: colour("surface"),
        boxPadding: 4,
        padding: 10,
        callbacks: { label: ({ dataset, raw }) => `${dataset.label}: ${format(raw)}` },
      },
    },
  };
  return { data: { labels, datasets }, options };
}
