// Shows another address without reloading: the server renders it, and its <main> replaces this one's.
import { drawCharts, releaseCharts } from "./chart.js";

let pending;
let shown = location.pathname + location.search;

export async function show(address = location.href, { push = address !== location.href } = {}) {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  const main = document.querySelector("main");
  if (push) history.pushState(null, "", address);
  shown = location.pathname + location.search;
  main.setAttribute("aria-busy", "true");
  let next;
  try {
    next = new DOMParser().parseFromString(await (await fetch(address, { signal })).text(), "text/html");
  } catch {
    if (signal.aborted) return;
  }
  if (!next?.querySelector("main")) return location.reload();

  const focused = document.activeElement?.id;
  const opened = [...main.querySelectorAll("details[open][id]")].map((old) => [old.id, old.className, old.lastElementChild.scrollTop]);
  const drafts = [...main.querySelectorAll("textarea[id]")].filter((old) => old.value !== old.defaultValue);
  releaseCharts(main);
  main.replaceChildren(...next.querySelector("main").childNodes);
  document.querySelector("#pages").replaceWith(next.querySelector("#pages"));
  document.title = next.title;
  for (const [id, classes, scrollTop] of opened) {
    const details = document.getElementById(id);
    if (!details) continue;
    details.open = true;
    details.classList.toggle("leftward", classes.includes("leftward"));
    details.lastElementChild.scrollTop = scrollTop;
  }
  for (const { id, value } of drafts) Object.assign(document.getElementById(id) ?? {}, { value });
  document.getElementById(focused)?.focus({ preventScroll: true });
  main.removeAttribute("aria-busy");
  drawCharts(main);
}

// Only the given fields enter the address, so the other controls keep following the data.
function showFields(form, names, keep) {
  const query = new URLSearchParams(location.search);
  for (const name of [...query.keys()]) {
    if (names.includes(name) || /^(cursor$|page\.)/.test(name) || (keep && !keep.includes(name))) query.delete(name);
  }
  const pinned = [...form.querySelectorAll("[data-pinned]")].map((field) => field.name);
  const before = keep ? pinned.filter((name) => keep.includes(name)) : pinned;
  for (const [name, value] of new FormData(form)) {
    if (value !== "" && (names.includes(name) || (before.includes(name) && !query.has(name)))) query.append(name, value);
  }
  show(location.pathname + (query.size ? `?${query}` : ""));
}

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-live]") && target.name) showFields(target.form, [target.name], target.dataset.keep?.split(" "));
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-live]")) return;
  event.preventDefault();
  showFields(event.target, [...event.target.elements].map((field) => field.name));
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-live]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  show(link.href);
});

addEventListener("popstate", () => shown === location.pathname + location.search || show());
