// The answer is sent without leaving the page, so a failure loses nothing and no reload sends it again.

const PATIENCE_MS = 60000;
const NO_REPLY = "Pictomark didn't reply. Check your connection.";
const byId = (id) => document.getElementById(id);

function warn(problem) {
  const notice = byId("problem");
  notice.lastElementChild.textContent = problem;
  notice.hidden = false;
  notice.focus();
}

async function send(form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  const reply = await fetch(form.action, { method: "POST", body, signal: AbortSignal.timeout(PATIENCE_MS) });
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!page.querySelector(".activity")) return page.querySelector("main [role=alert]")?.textContent ?? NO_REPLY;
  document.querySelector("main").replaceWith(page.querySelector("main"));
  await start();
  document.querySelector(".notice:not([hidden])").focus();
}

function prepareForm(form, drafts) {
  const { text } = form.elements;
  let isSaved = true;

  function update() {
    const words = text.value.match(/\S+/g)?.length ?? 0;
    const excess = [...text.value].length - Number(text.dataset.limit);
    byId("count").textContent = words === 1 ? "1 word" : `${words} words`;
    text.setCustomValidity(excess > 0 ? `Your response is ${excess} characters too long.` : "");
  }

  async function save() {
    isSaved = false;
    if (drafts) isSaved = await drafts.save(text.value).then(() => true, () => false);
    byId("unsaved").hidden = isSaved;
  }

  const draft = drafts?.found.find((each) => each.text.trim());
  if (text.value) {
    save();
  } else if (draft) {
    text.value = draft.text;
    byId("other-picture").hidden = draft.samePicture;
  }
  update();
  text.addEventListener("input", () => (update(), save()));
  onbeforeunload = (event) => {
    if (!isSaved && text.value.trim()) event.preventDefault();
  };

  // The second half of a double click would accept a warning unread.
  form.querySelector("button").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (text.readOnly) return;
    text.readOnly = byId("problem").hidden = true;
    byId("sending").textContent = "Sending your response…";
    const problem = await send(form, event.submitter).catch(() => NO_REPLY);
    if (!problem) return;
    text.readOnly = false;
    byId("sending").textContent = "";
    warn(`${problem} Your text is still here.`);
  });
}

// A draft goes only when the answer holds all of it, or when its writer says so.
function showUnsentDrafts(drafts) {
  const [answer, ...shown] = Array.from(document.querySelectorAll("blockquote"), (each) => each.textContent);
  onbeforeunload = null;
  for (const { text, isOwn, remove } of drafts?.found ?? []) {
    if (answer.includes(text.trim())) {
      remove();
    } else if (!shown.includes(text)) {
      const details = byId("unsent-draft").content.firstElementChild.cloneNode(true);
      details.open = isOwn;
      details.querySelector("blockquote").textContent = text;
      details.querySelector("button").onclick = () => (remove(), details.remove());
      byId("unsent-draft").before(details);
    }
  }
}

async function start() {
  const drafts = await openDrafts(launch.draft).catch(() => null);
  if (byId("answer")) prepareForm(byId("answer"), drafts);
  else if (byId("unsent-draft")) showUnsentDrafts(drafts);
}

// A reload then asks for `reopen`, instead of posting the launch again.
history.replaceState({ ticket: launch.ticket, user: launch.user }, "", "reopen");
try {
  localStorage.pictomarkUser = launch.user;
} catch {} // The browser blocks storage.
// Whoever presses Back may be the next person. Only a text that is saved nowhere else stays in view.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && byId("unsaved")?.hidden !== false) location.replace("reopen?back");
});
await start();
