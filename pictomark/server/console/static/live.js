// Parts of a page that keep themselves up to date. The server renders them, as it does the rest.

const REFRESH_MS = 1500;
const AGAIN_MS = 500;
const TYPING_MS = 150;
const LIVE = { "Pictomark-Live": "yes" }; // The reply comes at once, with no redirect.
const CONTROLS = "a, button, input, select, textarea, summary, [tabindex]";

async function fetchPage(address, options) {
  const reply = await fetch(address, options);
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

// The keyboard's place is kept: on the same control, or else on the one in its position.
function replaceRegion(region, fresh) {
  const focused = document.activeElement;
  const position = [...region.querySelectorAll(CONTROLS)].indexOf(focused);
  region.replaceWith(fresh);
  if (position < 0) return;
  const same = focused.id && document.getElementById(focused.id);
  (same || fresh.querySelectorAll(CONTROLS)[position])?.focus({ preventScroll: true });
}

// data-refresh: fetched again from that address. Once the page there lacks it, that page is shown.
async function refresh(region) {
  const address = region.dataset.refresh;
  const page = await fetchPage(address).catch(() => null);
  const fresh = page?.getElementById(region.id);
  if (fresh) {
    if (!fresh.isEqualNode(region)) replaceRegion(region, fresh);
    document.getElementById("to-review").replaceWith(page.getElementById("to-review"));
  } else if (page?.querySelector(".tabs")) {
    return location.replace(address);
  }
  keepRefreshing();
}

function keepRefreshing() {
  const region = document.querySelector("[data-refresh]");
  if (region) setTimeout(refresh, REFRESH_MS, region);
}
keepRefreshing();

// data-live: the form is sent at each change, one request at a time, and names the part to replace.
function goLive(form) {
  let timer, sending, changes = 0;

  async function send() {
    if (sending) return;
    sending = true;
    const sent = changes, fields = new URLSearchParams(new FormData(form));
    const asked = form.method === "get" ? `${form.action}?${fields}` : null;
    const page = await fetchPage(asked ?? form.action, asked ? {} : { method: "post", body: fields, headers: LIVE })
      .catch(() => null);
    sending = false;
    if (sent !== changes) return send();
    const region = document.getElementById(form.dataset.live);
    const fresh = page?.getElementById(region.id);
    form.querySelector(".lost")?.remove();
    if (!fresh && asked && page?.querySelector(".tabs")) return location.replace(asked);
    if (!fresh) return tellOfTrouble(form, page);
    replaceRegion(region, fresh);
    if (asked) history.replaceState(null, "", asked);
    if ("again" in fresh.dataset) timer = setTimeout(send, AGAIN_MS);
  }

  form.addEventListener("input", ({ target }) => {
    const worded = target.dataset.worded?.split(" ")[target.value];
    if (worded) target.setAttribute("aria-valuetext", worded);
    changes += 1;
    clearTimeout(timer);
    timer = setTimeout(send, target.matches("textarea") ? TYPING_MS : 0);
  });
}

function tellOfTrouble(form, page) {
  const notice = document.createElement("p");
  notice.className = "notice bad lost";
  notice.setAttribute("role", "alert");
  notice.textContent =
    page?.querySelector("[role=status], #why")?.textContent ??
    "The server can't be reached, or you have been signed out. What you typed is still here.";
  form.append(notice);
}

document.querySelectorAll("form[data-live]").forEach(goLive);
