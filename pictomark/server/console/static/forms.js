// Uploads that start as soon as a file is chosen, and forms that are never sent twice.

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

document.querySelector("[data-print]")?.addEventListener("click", () => window.print());
document.getElementById("link")?.select();
