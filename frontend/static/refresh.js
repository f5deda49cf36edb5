// Keeps the table marked `data-refreshed` current, without touching the rest of the page.
const REFRESH_MS = 1000;
let shown;

export async function refresh() {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const fresh = page.querySelector("[data-refreshed]");
  if (!fresh || fresh.outerHTML === shown) return;
  shown = fresh.outerHTML;
  const focused = document.activeElement?.id;
  const old = document.querySelector("[data-refreshed]");
  const { scrollLeft } = old.querySelector(".scroll");
  old.replaceWith(fresh);
  fresh.querySelector(".scroll").scrollLeft = scrollLeft;
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function keepRefreshing() {
  // A server that is restarting answers a later try.
  if (!document.hidden) await refresh().catch(() => {});
  setTimeout(keepRefreshing, REFRESH_MS);
}

setTimeout(keepRefreshing, REFRESH_MS);
