// Makes a token and writes it into the page's commands. The server cannot show it again.
import { api } from "./api.js";
import { show } from "./live.js";
import { toast } from "./page.js";

document.addEventListener("submit", async (event) => {
  if (event.target.id !== "new-token") return;
  event.preventDefault();
  try {
    const { token } = await api("/tokens", { method: "POST", json: Object.fromEntries(new FormData(event.target)) });
    await show();
    for (const command of document.querySelectorAll("pre")) command.textContent = command.textContent.replace("<token>", token);
    document.querySelector("#made").hidden = false;
  } catch (error) {
    toast(error.message);
  }
});
