// Draws the figures that the `chart` macro embeds. Imports nothing, because reports inline it.
const figures = new WeakMap();
const CONFIG = { displayModeBar: false, showTips: false, doubleClick: "reset" };
let loading;

function plotly() {
  return (loading ??= window.Plotly ? Promise.resolve() : new Promise((onload, onerror) => {
    const src = document.querySelector("meta[name=plotly]").content;
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }));
}

// Plotly reads labels as markup and templates.
const label = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("%{", "&#37;{");

function themed(element, { data, layout }) {
  const style = getComputedStyle(element);
  const [muted, grid, edge, card] = [style.color, style.borderTopColor, style.outlineColor, style.backgroundColor];
  const text = getComputedStyle(document.body).color;
  const axis = {
    gridcolor: grid, linecolor: edge, zeroline: false, automargin: true, ticklabelstandoff: 5,
    title: { standoff: 10, font: { size: 12 } },
    fixedrange: matchMedia("(pointer: coarse)").matches, // A finger scrolls the page.
  };
  const template = {
    data: { bar: [{ insidetextfont: { color: text }, outsidetextfont: { color: text } }] },
    layout: {
      font: { family: style.fontFamily, size: 11.5, color: muted },
      paper_bgcolor: card, plot_bgcolor: card,
      margin: { t: 8, r: 12, b: 24, l: 24 },
      xaxis: { ...axis, showline: true }, yaxis: axis,
      legend: { font: { size: 12, color: text }, tracegroupgap: 0, traceorder: "normal" },
      hovermode: "closest",
      hoverlabel: { align: "left", bgcolor: card, bordercolor: edge, font: { family: style.fontFamily, size: 12, color: text } },
      shapedefaults: { line: { color: muted, width: 1, dash: "dot" } },
      annotationdefaults: { showarrow: false, font: { size: 11, color: muted } },
      barcornerradius: 2,
    },
  };
  return structuredClone({ data, layout: { ...layout, template } });
}

const create = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const unlabel = (text) => String(text).replaceAll("&#37;", "%").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
const inLegend = (trace) => trace.name && trace.showlegend !== false;
const DASHES = { dot: "2 2", dash: "6 3", dashdot: "6 2 2 2", longdash: "10 3" };
const GLYPHS = { circle: "●", "circle-open": "○", diamond: "◆", square: "■", "triangle-up": "▲", "triangle-down": "▼", star: "★", pentagon: "⬟", x: "✕", "octagon-open": "○" };

function legendKey({ type, mode = "lines", line = {}, marker = {} }) {
  const key = create("i");
  key.style.color = line.color ?? marker.line?.color ?? [marker.color].flat()[0];
  if (type === "bar") key.className = marker.pattern?.shape ? "block hatched" : "block";
  else if (!mode.includes("lines")) key.textContent = GLYPHS[[marker.symbol].flat()[0]] ?? "●";
  else key.innerHTML = `<svg viewBox="0 0 18 4"><path d="M0 2h18" stroke-dasharray="${DASHES[line.dash] ?? ""}"/></svg>`;
  return key;
}

// Plotly's own legend cannot wrap or be reached by keyboard. `meta` may give an entry a `group` and a short `name`.
function drawLegend(element, figure) {
  const entries = figure.data.filter(inLegend);
  const shown = figure.layout.showlegend ?? entries.length > 1;
  const groups = shown ? Map.groupBy(entries, (trace) => trace.meta?.group ?? "") : new Map();
  const button = (trace) => create("button", {
    type: "button",
    ariaPressed: trace.visible !== false,
    title: "Hide or show. With Shift, show it alone.",
    onclick({ shiftKey }) {
      const visible = trace.visible === false;
      for (const other of figure.data) {
        const same = other === trace || (trace.legendgroup && other.legendgroup === trace.legendgroup);
        if (shiftKey || same) other.visible = shiftKey ? Boolean(same) : visible;
      }
      buttons.forEach((each, entry) => (each.ariaPressed = entry.visible !== false));
      draw(element);
    },
  }, legendKey(trace), create("span", { className: "legendtext" }, unlabel(trace.meta?.name ?? trace.name)));
  const buttons = new Map(entries.map((trace) => [trace, button(trace)]));
  const rows = [...groups].map(([group, traces]) =>
    create("div", {}, group && create("span", { className: "legendtext" }, unlabel(group)), ...traces.map((trace) => buttons.get(trace))));
  if (rows.length) element.after(create("div", { className: "key" }, ...rows));
}

// A point's `customdata` is the path that a click opens.
function target({ points }) {
  const path = points[0]?.customdata;
  return typeof path === "string" && /^\/\w/.test(path) && location.protocol !== "file:" ? path : null;
}

async function draw(element) {
  await plotly();
  if (!element.isConnected) return;
  const first = !element.data;
  const { data, layout } = themed(element, figures.get(element));
  await Plotly.react(element, data, { ...layout, showlegend: false, width: element.clientWidth, height: element.clientHeight }, CONFIG);
  if (first) {
    element.on("plotly_hover", (event) => element.classList.toggle("pointing", Boolean(target(event))));
    element.on("plotly_unhover", () => element.classList.remove("pointing"));
    element.on("plotly_click", (event) => {
      const path = target(event);
      if (path) window.open(path, event.event.ctrlKey || event.event.metaKey ? "_blank" : "_self");
    });
    resized.observe(element);
  }
  element.dataset.drawn = performance.now();
}

const resized = new ResizeObserver((entries) => {
  for (const { target: element } of entries) {
    const { clientWidth, clientHeight, layout } = element;
    if (clientWidth && layout && (clientWidth !== layout.width || clientHeight !== layout.height)) draw(element);
  }
});

// Charts after the first wait until they are near, and each lets the one before it reach the screen.
let queue = Promise.resolve();
const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
const near = new IntersectionObserver((entries) => {
  for (const { target: element } of entries.filter((entry) => entry.isIntersecting)) {
    near.unobserve(element);
    queue = queue.then(plotly).then(painted).then(() => draw(element)).catch(console.error);
  }
}, { rootMargin: "200px" });

export function drawCharts(root = document) {
  const elements = [...root.querySelectorAll("figure > .chart")];
  for (const element of elements) {
    figures.set(element, JSON.parse(element.parentElement.querySelector("script").textContent));
    drawLegend(element, figures.get(element));
  }
  elements.forEach((element, index) => (index ? near.observe(element) : draw(element)));
}

export function releaseCharts(root) {
  for (const element of root.querySelectorAll(".chart")) {
    near.unobserve(element);
    resized.unobserve(element);
    if (element.data) Plotly.purge(element);
  }
}

export function redrawCharts() {
  document.querySelectorAll(".chart[data-drawn]").forEach(draw);
}

async function saveImage(card, format) {
  await plotly();
  const element = card.querySelector(".chart");
  const subject = card.closest("[data-subject]")?.dataset.subject;
  const captions = [...card.querySelectorAll("header :is(h2, small)")].map((part) => part.textContent.trim());
  const title = [...new Set([subject, ...captions].filter(Boolean))].join(" · ");
  const { data, layout } = themed(element, figures.get(element));
  layout.title = { text: label(title), x: 0.015, font: { size: 14 } };
  layout.margin = { ...layout.margin, t: 48 };
  const filename = title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80);
  Plotly.downloadImage({ data, layout }, { format, filename, width: 1200, height: element.clientHeight + 60, scale: format === "png" ? 2 : 1 });
}

document.addEventListener("click", ({ target: clicked }) => {
  const button = clicked.closest("[data-image]");
  if (button) saveImage(button.closest("figure"), button.dataset.image);
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redrawCharts);
addEventListener("beforeprint", () => document.querySelectorAll("figure > .chart:not([data-drawn])").forEach(draw));
drawCharts();
