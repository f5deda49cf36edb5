// Calls the REST API as the signed-in browser. Throws the server's own message on a refusal.
export async function api(path, { method = "GET", json, body, signal } = {}) {
  const headers = { "X-CSRF-Token": document.querySelector("meta[name=csrf-token]").content };
  if (json !== undefined) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(json);
  }
  const response = await fetch(`/api/v1${path}`, { method, headers, body, signal });
  const answer = response.status === 204 ? null : await response.json();
  if (response.ok) return answer;
  const { detail } = answer;
  throw new Error(Array.isArray(detail) ? detail.map((e) => `${e.loc.join(".")}: ${e.msg}`).join("; ") : detail);
}
