// Keeps what is typed through a reload or a new launch. It goes with the tab, as computers are shared.

const form = document.getElementById("answer");
const { text, draft } = form.elements;
const limit = Number(text.dataset.limit);
let submitting = false;

function update() {
  const words = text.value.match(/\S+/g)?.length ?? 0;
  const excess = [...text.value].length - limit;
  document.getElementById("count").textContent = words === 1 ? "1 word" : `${words} words`;
  text.setCustomValidity(excess > 0 ? `Your answer is ${excess} characters too long.` : "");
}

function restore() {
  submitting = false;
  try {
    text.value ||= sessionStorage.getItem(draft.value) ?? "";
  } catch {} // The browser blocks storage.
  update();
}

text.addEventListener("input", () => {
  submitting = false;
  update();
  try {
    sessionStorage.setItem(draft.value, text.value);
  } catch {}
});
form.addEventListener("submit", () => (submitting = true));
addEventListener("beforeunload", (event) => {
  if (text.value.trim() && !submitting) event.preventDefault();
});
addEventListener("pageshow", restore);
restore();
