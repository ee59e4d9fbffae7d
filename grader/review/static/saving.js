// Sends each form without leaving the page, says what the save did, and undoes saves.
import { dropDraft, keepDraft } from "./drafts.js";

// A key that is pressed twice must not decide something that has not been seen.
const SETTLING_MILLISECONDS = 400;
const token = document.querySelector("meta[name=token]").content;
const bar = document.querySelector("#status");
const saves = JSON.parse(sessionStorage.saves ?? "[]");
let isBusy = false;

function say(words) {
  bar.hidden = !words;
  bar.firstElementChild.textContent = words;
  bar.lastElementChild.hidden = !saves.length;
}

function settle() {
  isBusy = true;
  setTimeout(() => {
    isBusy = false;
    document.body.dataset.ready = "";
  }, SETTLING_MILLISECONDS);
  delete document.body.dataset.ready;
}

export const isReady = () => !isBusy;

async function post(address, fields) {
  isBusy = true;
  try {
    const body = new URLSearchParams([...fields, ["token", token]]);
    return await (await fetch(address, { method: "POST", body })).json();
  } catch {
    return { problem: "It may not be saved: `grader review` does not answer. Is it running?" };
  }
}

function goOn(said, address) {
  sessionStorage.said = said;
  sessionStorage.saves = JSON.stringify(saves.slice(-100));
  if (address && address !== location.href) location.assign(address);
  else location.reload();
}

async function submit(form) {
  const reply = await post(form.getAttribute("action"), new FormData(form));
  if (!reply.problem) {
    dropDraft(form);
    saves.push({ save: reply.save, said: reply.said, page: location.href });
    return goOn(reply.said, reply.next);
  }
  if (reply.replaces) form.elements.replaces.value = reply.replaces;
  keepDraft(form);
  document.querySelector(".refusal")?.remove();
  const refusal = Object.assign(document.createElement("p"), { className: "notice refusal" });
  refusal.setAttribute("role", "alert");
  refusal.append(reply.problem);
  form.after(refusal);
  refusal.scrollIntoView({ block: "nearest" });
  settle();
}

export async function undo() {
  if (isBusy || !saves.length) return;
  const last = saves.pop();
  const { problem } = await post("/undo", [["save", last.save]]);
  if (!problem) return goOn(`Undone: ${last.said}`, last.page);
  sessionStorage.saves = JSON.stringify(saves);
  say(`${problem} (${last.said})`);
  settle();
}

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  if (!isBusy) submit(event.target);
});
bar.lastElementChild.addEventListener("click", undo);
// A page that Back brings out of the browser's memory would show an old state.
addEventListener("pageshow", (event) => event.persisted && location.reload());

say(sessionStorage.said || (saves.length ? `Last save: ${saves.at(-1).said}` : ""));
if (sessionStorage.said) settle();
else document.body.dataset.ready = "";
sessionStorage.said = "";
