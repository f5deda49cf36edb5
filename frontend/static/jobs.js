// Queues jobs, and keeps their table current without touching the form.
import { api } from "./api.js";
import { toast } from "./page.js";

const REFRESH_MS = 1000;
let shown;

async function refresh() {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const queue = page.querySelector("#queue");
  if (!queue || queue.outerHTML === shown) return;
  shown = queue.outerHTML;
  const focused = document.activeElement?.id;
  const { scrollLeft } = document.querySelector("#queue .scroll");
  document.querySelector("#queue").replaceWith(queue);
  queue.querySelector(".scroll").scrollLeft = scrollLeft;
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function keepRefreshing() {
  // A server that is restarting answers a later try.
  if (!document.hidden) await refresh().catch(() => {});
  setTimeout(keepRefreshing, REFRESH_MS);
}

const words = (field) => field.value.split(/\s+/).filter(Boolean);

document.addEventListener("submit", (event) => {
  if (event.target.id !== "new-job") return;
  event.preventDefault();
  const { suite, preset, device, benchmarks, params } = event.target.elements;
  const json = {
    suite: suite.value,
    preset: preset.value,
    device: device.value || null,
    each_device: "each" in device.selectedOptions[0].dataset,
    benchmarks: words(benchmarks),
    params: words(params),
  };
  api("/jobs", { method: "POST", json }).then(refresh, (error) => toast(error.message));
});

setTimeout(keepRefreshing, REFRESH_MS);
