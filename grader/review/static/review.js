const mark = document.querySelector("#mark");
const override = document.querySelector("#override");

if (mark) {
  const boxes = [...document.querySelectorAll("input[name=item]")];
  const points = mark.elements.points;
  const full = Number(mark.dataset.full);
  const showScore = () => {
    const ticked = boxes.filter((box) => box.checked);
    const cost = ticked.reduce((sum, box) => sum + Number(box.dataset.points), 0);
    points.placeholder = ticked.length ? +Math.max(0, full - cost).toFixed(4) : "";
    points.required = !ticked.length;
  };
  const give = (value) => {
    boxes.forEach((box) => (box.checked &&= value !== full));
    points.value = value;
    mark.requestSubmit();
  };
  const keys = {
    f: () => give(full),
    z: () => give(0),
    p: () => points.select(),
    c: () => mark.elements.text.focus(),
    j: () => document.querySelector("#next").click(),
    k: () => document.querySelector("#previous").click(),
    Enter: () => mark.requestSubmit(),
  };
  boxes.forEach((box, index) => {
    keys[index + 1] = () => box.click();
    box.addEventListener("change", () => {
      points.value = "";
      showScore();
    });
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return event.target.blur();
    const isTyping = event.target.matches("input:not([type=checkbox])");
    const isPressing = event.key === "Enter" && event.target.matches("a, button, summary");
    // A held key must not mark one student after another.
    const isModified = event.ctrlKey || event.metaKey || event.altKey || event.repeat;
    if (isTyping || isPressing || isModified || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
  showScore();
}

if (override) {
  const choose = () => {
    for (const input of override.querySelectorAll("[name=replaces]")) {
      input.disabled = input.dataset.question !== override.elements.question.value;
    }
  };
  override.elements.question.addEventListener("change", choose);
  choose();
}
