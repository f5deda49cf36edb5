// Queues jobs.
import { api } from "./api.js";
import { toast } from "./page.js";
import { refresh } from "./refresh.js";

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
