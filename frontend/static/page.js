// What every page can do: menus, the theme, copying, and buttons and forms that call the API.
import { api } from "./api.js";
import { redrawCharts } from "./chart.js";
import { show } from "./live.js";

let fading;

export function toast(message, tone = "bad") {
  const element = Object.assign(document.querySelector("#toast"), { textContent: message, className: `notice ${tone}` });
  clearTimeout(fading);
  fading = setTimeout(() => (element.textContent = ""), tone === "bad" ? 10000 : 2000);
}

async function call({ dataset }, json) {
  if (dataset.confirm && !confirm(dataset.confirm)) return;
  const [method, path] = dataset.api.split(" ");
  try {
    await api(path, { method, json });
  } catch (error) {
    return toast(error.message);
  }
  if (dataset.then) return location.assign(dataset.then);
  await show();
  if (dataset.done) toast(dataset.done, "good");
}

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark");
  if (theme === system) {
    delete root.dataset.theme;
    localStorage.removeItem("theme");
  } else localStorage.theme = theme;
  redrawCharts();
}

async function copy(button) {
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text);
  // Browsers keep the clipboard from plain HTTP, where the selection has to do.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(text.textContent);
  toast("Copied", "good");
}

const openPickers = () => document.querySelectorAll(".picker[open]");

document.addEventListener("click", ({ target }) => {
  openPickers().forEach((picker) => (picker.open = picker.contains(target)));
  const picker = target.closest(".picker:not([open])");
  picker?.classList.toggle("leftward", picker.getBoundingClientRect().left > innerWidth / 2);
  const button = target.closest("button");
  if (button?.dataset.api) call(button, button.dataset.json && JSON.parse(button.dataset.json));
  else if (button?.matches("[data-copy]")) copy(button);
  else if (button?.id === "theme") switchTheme();
  else if (button?.id === "menu") button.ariaExpanded = button.ariaExpanded !== "true";
});

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.api) return;
  event.preventDefault();
  call(event.target, Object.fromEntries(new FormData(event.target)));
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const picker of openPickers()) {
    picker.open = false;
    picker.firstElementChild.focus();
  }
});
