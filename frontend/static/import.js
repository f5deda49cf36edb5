// A card for each dropped file, which previews it again whenever an option changes.
import { api } from "./api.js";

const drop = document.querySelector("#drop");
const list = document.querySelector("#files");
const all = document.querySelector("#all");
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const readyButtons = () => list.querySelectorAll("button.primary:enabled");
const offerAll = () => (all.hidden = readyButtons().length < 2);

function queryOf(card) {
  const query = new URLSearchParams();
  for (const [name, text] of new FormData(card)) {
    for (const line of text.split("\n")) if (line.trim()) query.append(name, line.trim());
  }
  return query;
}

function summaryOf({ format, runs, rows }) {
  const counts = {};
  for (const run of runs) {
    for (const [status, count] of Object.entries(run.counts)) counts[status] = (counts[status] ?? 0) + count;
  }
  const parts = Object.entries(counts).map(([status, count]) => `${count.toLocaleString("en")} ${status}`);
  if (runs.length > 1) parts.push(`${runs.length} runs`);
  if (Object.values(counts).reduce((a, b) => a + b, 0) > rows.length) parts.push(`the first ${rows.length} shown`);
  return [format, ...parts].join(" · ");
}

function showAnswer(card, answer, problem) {
  card.classList.toggle("not-a-table", Boolean(answer) && answer.format !== "table");
  Object.assign(card.querySelector(".notice"), { textContent: problem, hidden: !problem });
  card.querySelector("[data-summary]").textContent = answer ? summaryOf(answer) : "Not imported";
  card.querySelector("ul").replaceChildren(...(answer?.notes ?? []).map((note) => make("li", { textContent: note })));
  card.querySelector(".scroll").hidden = card.querySelector(".primary").disabled = !answer;
  const body = card.querySelector("tbody");
  body.replaceChildren();
  for (const row of answer?.rows ?? []) {
    const cells = [...card.querySelectorAll("th")].map(({ className, dataset: { key } }) => {
      if (key !== "status") return make("td", { className, textContent: row[key], title: row[key] });
      const cell = make("td");
      cell.append(make("span", { className: `badge ${row.status}`, textContent: row.status }), " ", row.message ?? "");
      return cell;
    });
    body.insertRow().append(...cells);
  }
  offerAll();
}

function showStored(card, { runs }) {
  const links = runs.map(({ id }, index) =>
    make("a", { className: "button", href: `/runs/${id}`, textContent: `Open run ${runs.length > 1 ? index + 1 : ""}` }),
  );
  const state = runs.some((run) => run.created) ? "Imported" : "Imported before";
  card.querySelector("[data-links]").append(make("span", { className: "badge good", textContent: state }), ...links);
  card.querySelectorAll("button, fieldset").forEach((control) => control.remove());
  links[0].focus();
  offerAll();
}

function addCard(file, samples) {
  const card = document.querySelector("#file").content.firstElementChild.cloneNode(true);
  const body = new FormData();
  body.append("file", file);
  samples.forEach((sample) => body.append("samples", sample));
  let newest = 0;
  let typing;

  async function send(preview) {
    const number = ++newest;
    clearTimeout(typing);
    card.querySelector(".primary").disabled ||= !preview;
    const query = queryOf(card);
    query.set("preview", preview);
    card.querySelector("fieldset").disabled = !preview;
    try {
      const answer = await api(`/imports?${query}`, { method: "POST", body });
      if (number !== newest) return;
      showAnswer(card, answer);
      if (!preview) showStored(card, answer);
    } catch (error) {
      if (number !== newest) return;
      card.querySelector("fieldset").disabled = false;
      showAnswer(card, null, error.message);
    }
  }

  card.querySelector("h2").textContent = file.name;
  card.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(send, 250, true);
  });
  card.addEventListener("submit", (event) => {
    event.preventDefault();
    send(false);
  });
  card.querySelector("[data-remove]").addEventListener("click", () => {
    card.remove();
    offerAll();
  });
  list.append(card);
  send(true);
}

// nvbench numbers its binary samples alike for every file, so they go only with a single one.
function addFiles([...files]) {
  const reports = files.filter(({ name }) => !name.endsWith(".bin"));
  if (reports.length === 1) addCard(reports[0], files.filter((file) => file !== reports[0]));
  else files.forEach((file) => addCard(file, []));
}

if (drop) {
  drop.addEventListener("change", ({ target }) => {
    addFiles(target.files);
    target.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      drop.classList.toggle("over", type === "dragover");
      if (type === "drop") addFiles(event.dataTransfer.files);
    });
  }
  document.addEventListener("paste", ({ target, clipboardData }) => {
    if (target.matches?.("textarea, input:not([type=file])")) return;
    const text = clipboardData.getData("text");
    addFiles(text ? [new File([text], "pasted.txt")] : clipboardData.files);
  });
  all.firstElementChild.addEventListener("click", () => readyButtons().forEach((button) => button.click()));
}
