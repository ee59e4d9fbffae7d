// The keyboard, and the points of a mark as its rubric items are ticked.
import { keepDraft } from "./drafts.js";
import { isReady, undo } from "./saving.js";

const follow = (link) => () => document.querySelector(link)?.click();
const keys = { u: undo, j: follow("#next"), k: follow("#previous") };
const mark = document.querySelector("#mark");

if (mark) {
  const boxes = [...mark.querySelectorAll("input[name=item]")];
  const { points, text, alike } = mark.elements;
  const full = Number(points.dataset.full);
  const bounded = (score) => +Math.min(full, Math.max(0, score)).toFixed(4);
  const cost = (box) => Number(box.dataset.points);
  const byRubric = () => boxes.reduce((score, box) => score - box.checked * cost(box), full);
  const showScore = () => {
    points.placeholder = boxes.some((box) => box.checked) ? bounded(byRubric()) : "";
  };
  // Typed points keep their distance from the rubric's, as items are ticked.
  let adjustment;
  const readPoints = () => {
    const typed = parseFloat(points.value.replace(",", "."));
    adjustment = typed === bounded(byRubric()) ? 0 : typed - byRubric();
  };
  points.addEventListener("input", readPoints);
  readPoints();
  const give = (score) => {
    if (!isReady()) return;
    boxes.forEach((box) => (box.checked &&= score !== full));
    points.value = score;
    mark.requestSubmit();
  };
  Object.assign(keys, {
    f: () => give(full),
    z: () => give(0),
    p: () => points.select(),
    c: () => text.focus(),
    a: () => alike?.click(),
    Enter: () => mark.requestSubmit(),
  });
  boxes.forEach((box, index) => {
    keys[index + 1] = () => box.click();
    box.addEventListener("change", () => {
      if (!isNaN(adjustment)) points.value = bounded(byRubric() + adjustment);
      showScore();
      keepDraft(mark);
    });
  });
  text.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) mark.requestSubmit();
  });
  showScore();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return event.target.blur();
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  const isPressing = event.key === "Enter" && event.target.matches("a, button, summary");
  const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey);
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  const action = isUndo ? undo : !isModified && keys[event.key];
  // A held key must not mark one student after another.
  if (isTyping || isPressing || event.repeat || !action) return;
  event.preventDefault();
  action();
});
