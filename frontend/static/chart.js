// Draws the figures that the `chart` macro embeds. Imports nothing, because reports inline it.
const figures = new WeakMap();
const CONFIG = { displayModeBar: false, showTips: false, doubleClick: "reset" };
const NARROW = 620;
let loading;

function plotly() {
  return (loading ??= window.Plotly ? Promise.resolve() : new Promise((onload, onerror) => {
    const src = document.querySelector("meta[name=plotly]").content;
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }));
}

// Plotly reads labels as markup.
export const label = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function themed(element, { data, layout }, width = element.clientWidth) {
  const style = getComputedStyle(element);
  const [muted, grid, edge, card] = [style.color, style.borderTopColor, style.outlineColor, style.backgroundColor];
  const text = getComputedStyle(document.body).color;
  const axis = {
    gridcolor: grid, linecolor: edge, zeroline: false, automargin: true, ticklabelstandoff: 5,
    title: { standoff: 10, font: { size: 12 } },
    fixedrange: matchMedia("(pointer: coarse)").matches, // A finger scrolls the page.
  };
  const names = layout.showlegend === false ? [] : data.filter((t) => t.name && t.showlegend !== false).map((t) => t.name);
  const entryWidth = 50 + 6.5 * Math.max(0, ...names.map((name) => name.length));
  const beside = names.length > 5 && width - entryWidth > NARROW;
  const legendRows = beside ? 0 : Math.min(12, Math.ceil(names.length / Math.max(1, Math.floor(width / entryWidth))));
  const legend = beside ? { x: 1.015, y: 1 } : { orientation: "h", xref: "container", x: 0.01, yref: "container", y: 0, yanchor: "bottom", maxheight: 240 };
  const template = {
    layout: {
      font: { family: style.fontFamily, size: 11.5, color: muted },
      paper_bgcolor: card, plot_bgcolor: card,
      margin: { t: 8, r: 12, b: 24, l: 24 },
      xaxis: { ...axis, showline: true }, yaxis: axis,
      legend: { ...legend, font: { size: 12, color: text }, tracegroupgap: 0, traceorder: "normal" },
      hovermode: "closest",
      hoverlabel: { align: "left", bgcolor: card, bordercolor: edge, font: { family: style.fontFamily, size: 12, color: text } },
      shapedefaults: { line: { color: muted, width: 1, dash: "dot" } },
      annotationdefaults: { showarrow: false, font: { size: 11, color: muted } },
      barcornerradius: 2,
    },
  };
  const height = (parseInt(style.getPropertyValue("--height")) || 360) + 20 * Math.max(0, legendRows - 1);
  return structuredClone({ data, layout: { ...layout, template, width, height } });
}

// A point's `customdata` is the path that a click opens.
function target({ points }) {
  const path = points[0]?.customdata;
  return typeof path === "string" && /^\/\w/.test(path) && location.protocol !== "file:" ? path : null;
}

export async function draw(element, figure) {
  figures.set(element, figure);
  await plotly();
  if (!element.isConnected) return;
  const first = !element.data;
  await Plotly.react(element, { ...themed(element, figures.get(element)), config: CONFIG });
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

const embedded = (element) => JSON.parse(element.parentElement.querySelector("script").textContent);

const resized = new ResizeObserver((entries) => {
  for (const { target: element } of entries) {
    if (element.clientWidth && element.layout && element.clientWidth !== element.layout.width) draw(element, figures.get(element));
  }
});

// Charts further down wait until they are near, and each gets a task of its own so that the first shows at once.
const near = new IntersectionObserver((entries) => {
  for (const { target: element, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    near.unobserve(element);
    setTimeout(() => element.isConnected && draw(element, embedded(element)));
  }
}, { rootMargin: "200px" });

export function drawCharts(root = document) {
  const [first, ...rest] = root.querySelectorAll("figure > .chart");
  if (first) draw(first, embedded(first));
  rest.forEach((element) => near.observe(element));
}

export function releaseCharts(root) {
  for (const element of root.querySelectorAll(".chart")) {
    near.unobserve(element);
    resized.unobserve(element);
    if (element.data) Plotly.purge(element);
  }
}

export function redrawCharts() {
  document.querySelectorAll(".chart[data-drawn]").forEach((element) => draw(element, figures.get(element)));
}

async function saveImage(card, format) {
  await plotly();
  const element = card.querySelector(".chart");
  const title = [...card.querySelectorAll("header :is(h2, small)")].map((part) => part.textContent.trim()).join(" · ");
  const { data, layout } = themed(element, figures.get(element) ?? embedded(element), 1100);
  layout.title = { text: label(title), x: 0.015, font: { size: 14 } };
  layout.margin = { ...layout.margin, t: 48 };
  const filename = title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80);
  Plotly.downloadImage({ data, layout }, { format, filename, width: 1100, height: layout.height + 40, scale: format === "png" ? 2 : 1 });
}

document.addEventListener("click", ({ target: clicked }) => {
  const button = clicked.closest("[data-image]");
  if (button) saveImage(button.closest("figure"), button.dataset.image);
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redrawCharts);
addEventListener("beforeprint", () => document.querySelectorAll("figure > .chart:not([data-drawn])").forEach((element) => draw(element, embedded(element))));
drawCharts();
