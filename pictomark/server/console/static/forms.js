// Uploads that start as soon as a file is chosen, and deeds that are never done twice.

document.addEventListener("change", ({ target: input }) => {
  if (!input.dataset.mostBytes) return;
  const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
  const most = Number(input.dataset.mostBytes);
  input.setCustomValidity(bytes > most ? `That is over ${most / 1e6} MB. Choose less at a time.` : "");
  if (input.reportValidity() && bytes && "send" in input.dataset) {
    input.closest(".drop").querySelector("b").textContent = "Uploading…";
    input.form.requestSubmit();
  }
});

for (const type of ["dragenter", "dragleave", "drop"]) {
  document.addEventListener(type, ({ target }) => {
    target.closest?.(".drop")?.classList.toggle("hovered", type === "dragenter");
  });
}

// A page that is on its way out takes no second verdict, from a key or a click.
const PATIENCE_MS = 10_000;
const settle = () => document.body.removeAttribute("aria-busy");
document.addEventListener("submit", (event) => {
  if (document.body.hasAttribute("aria-busy")) return event.preventDefault();
  document.body.setAttribute("aria-busy", "true");
  setTimeout(settle, PATIENCE_MS);
});
window.addEventListener("pageshow", settle);

// The second half of a double click, or of a double key press, mustn't act on the next page.
const DOUBLE_MS = 600, SAME_PLACE_PX = 24, LAST_PRESS = "pictomark-last-press", THIS_PAGE = Math.random();
function repeats(last, press) {
  if (last.page === press.page || Math.abs(press.at - last.at) > DOUBLE_MS) return false;
  if (press.clicks > 1) return true;
  // Not every browser goes on counting clicks from one page to the next.
  if (!last.keys || Boolean(last.clicks) !== Boolean(press.clicks)) return false;
  if (!press.clicks) return press.keys.split(" ")[0] === last.keys.split(" ")[0];
  return Math.hypot(press.x - last.x, press.y - last.y) < SAME_PLACE_PX;
}
document.addEventListener("click", (event) => {
  const keys = event.target.closest("[data-keys]")?.dataset.keys ?? "";
  const press = { at: Date.now(), page: THIS_PAGE, keys, clicks: event.detail, x: event.screenX, y: event.screenY };
  const last = JSON.parse(sessionStorage.getItem(LAST_PRESS));
  if (!(last && repeats(last, press))) return sessionStorage.setItem(LAST_PRESS, JSON.stringify(press));
  event.preventDefault();
  event.stopPropagation();
}, true);

document.querySelector("[data-print]")?.addEventListener("click", () => window.print());
document.getElementById("link")?.select();
