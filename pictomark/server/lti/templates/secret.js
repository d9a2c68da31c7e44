// Copies of a launch's secret, for a browser that drops our cookie.

const PATIENCE_MS = 10000; // A course's page replies late while it is still loading.

// A browser that blocks storage throws at the first touch.
function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

// LTI Platform Storage. It gives the value that the platform holds, or null.
function askPlatform({ key, frame, loginUrl }, subject, value) {
  const host = window === top ? opener : parent;
  const target = frame && host && attempt(() => (frame === "_parent" ? host : host.frames[frame]));
  if (!target) return null;
  const origin = new URL(loginUrl).origin;
  const id = `${subject}-${key}`;
  return new Promise((resolve) => {
    addEventListener("message", ({ data, origin: sender }) => {
      if (sender === origin && data?.message_id === id) resolve(data.error ? null : data.value);
    });
    setTimeout(resolve, PATIENCE_MS, null);
    target.postMessage({ subject, message_id: id, key, value }, origin);
  });
}

function cookiesWork() {
  document.cookie = "lti-probe=1; Max-Age=5; Secure; SameSite=None; Partitioned";
  return document.cookie.includes("lti-probe=1");
}

async function keepSecret(storage, secret) {
  attempt(() => sessionStorage.setItem(storage.key, secret));
  if (attempt(cookiesWork)) return true;
  const byPlatform = await askPlatform(storage, "lti.put_data", secret);
  return Boolean(byPlatform || attempt(() => sessionStorage.getItem(storage.key)));
}

async function recallSecret(storage) {
  const inTab = attempt(() => sessionStorage.getItem(storage.key));
  return inTab || (await askPlatform(storage, "lti.get_data")) || "";
}
