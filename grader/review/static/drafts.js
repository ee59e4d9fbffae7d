// What is typed into a form is kept in the browser until it is saved, wherever the TA goes.
const assignment = document.querySelector("meta[name=assignment]").content;
const keyOf = (form) => `${assignment} ${location.pathname} ${form.id}`;
const isBox = (field) => field.type === "checkbox";
const nameOf = (field) => (isBox(field) ? `${field.name} ${field.value}` : field.name);
const valueOf = (field) => (isBox(field) ? field.checked : field.value);
const typedFields = (form) => [...form.elements].filter((e) => e.name && e.type !== "hidden");
const served = new Map();
// Tabs share the storage, so each remembers which drafts are its own.
const own = new Map();

export function keepDraft(form) {
  if (!form.id) return;
  const fields = typedFields(form);
  if (fields.every((field) => valueOf(field) === served.get(field))) return dropDraft(form);
  const values = Object.fromEntries(fields.map((field) => [nameOf(field), valueOf(field)]));
  // With what it would replace, so that an old draft cannot overwrite a newer decision unseen.
  const replaces = form.elements.replaces.value;
  own.set(form, JSON.stringify({ values, replaces }));
  localStorage.setItem(keyOf(form), own.get(form));
}

export function dropDraft(form) {
  if (localStorage.getItem(keyOf(form)) === own.get(form)) localStorage.removeItem(keyOf(form));
  own.delete(form);
}

function restore(form) {
  const draft = JSON.parse(localStorage.getItem(keyOf(form)));
  if (!draft) return;
  own.set(form, localStorage.getItem(keyOf(form)));
  for (const field of typedFields(form).filter((each) => nameOf(each) in draft.values)) {
    field[isBox(field) ? "checked" : "value"] = draft.values[nameOf(field)];
  }
  form.elements.replaces.value = draft.replaces;
  form.closest("details")?.setAttribute("open", "");
  const note = Object.assign(document.createElement("p"), { className: "warn draft" });
  const discard = Object.assign(document.createElement("button"), { type: "button" });
  discard.append("Discard");
  discard.addEventListener("click", () => (dropDraft(form), location.reload()));
  note.append("This is what you typed before. It is not saved yet. ", discard);
  form.after(note);
}

for (const form of document.querySelectorAll("form[id]")) {
  typedFields(form).forEach((field) => served.set(field, valueOf(field)));
  restore(form);
  form.addEventListener("input", () => keepDraft(form));
}
addEventListener("pagehide", () => [...own.keys()].forEach(keepDraft));
