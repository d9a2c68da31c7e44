// A key does what a click would do to the element that names it in data-keys.

const SWITCHED_OFF = "pictomark-no-shortcuts";
const shortcutsOn = () => !localStorage.getItem(SWITCHED_OFF);
const showShortcuts = () => document.body.classList.toggle("no-shortcuts", !shortcutsOn());

document.addEventListener("keydown", (event) => {
  // A key that is held down would otherwise give the same verdict to one response after another.
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.isComposing) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
    const leaves = event.key === "Escape" || (event.key === "Enter" && event.target.closest("#verdict"));
    if (leaves && event.target.dataset.keys) event.target.blur();
    return;
  }
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const owner = [...document.querySelectorAll("[data-keys]")].find((each) =>
    each.dataset.keys.split(" ").includes(key),
  );
  if (!owner || !shortcutsOn() || document.body.hasAttribute("aria-busy")) return;
  event.preventDefault();
  owner.focus({ preventScroll: !owner.matches("input") });
  if (owner.matches("input")) owner.select();
  else owner.click();
});

for (const each of document.querySelectorAll("[data-keys]")) {
  each.setAttribute("aria-keyshortcuts", each.dataset.keys);
}

const shortcutSwitch = document.getElementById("shortcuts");
if (shortcutSwitch) {
  shortcutSwitch.checked = shortcutsOn();
  shortcutSwitch.addEventListener("change", () => {
    localStorage.setItem(SWITCHED_OFF, shortcutSwitch.checked ? "" : "yes");
    showShortcuts();
  });
}
showShortcuts();
