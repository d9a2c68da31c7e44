// Drafts outlive their tab, in the browser's storage. Computers are shared, so each is encrypted
// with a key that only its writer's launch brings. Each tab writes its own, and overwrites no other.

const DRAFT_PREFIX = "pictomark-draft:";
const DRAFT_KEPT_MS = 30 * 24 * 3600 * 1000;

// It throws if the browser blocks storage.
async function openDrafts({ name, key: keyInHex, picture }) {
  const keyBytes = Uint8Array.from(keyInHex.match(/../g), (pair) => parseInt(pair, 16));
  const key = await crypto.subtle.importKey("raw", keyBytes, "AES-GCM", false, ["encrypt", "decrypt"]);
  const tab = (sessionStorage.pictomarkTab ??= crypto.randomUUID());
  const ours = `${DRAFT_PREFIX}${name}:`;
  const toText = (bytes) => btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
  const toBytes = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

  const found = [];
  for (const place of Object.keys(localStorage).filter((each) => each.startsWith(DRAFT_PREFIX))) {
    const stored = JSON.parse(localStorage[place]);
    const remove = () => localStorage.removeItem(place);
    if (Date.now() - stored.at > DRAFT_KEPT_MS) {
      remove();
    } else if (place.startsWith(ours)) {
      const plain = await crypto.subtle.decrypt({ name: "AES-GCM", iv: toBytes(stored.iv) }, key, toBytes(stored.data));
      const text = new TextDecoder().decode(plain);
      found.push({ text, at: stored.at, isOwn: place === ours + tab, samePicture: stored.picture === picture, remove });
    }
  }

  let saves = 0;
  async function save(text) {
    const [number, iv] = [++saves, crypto.getRandomValues(new Uint8Array(12))];
    const data = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, new TextEncoder().encode(text));
    if (number < saves) return;
    localStorage[ours + tab] = JSON.stringify({ format: 1, at: Date.now(), picture, iv: toText(iv), data: toText(data) });
  }

  // This tab's first, and then the newest.
  return { found: found.sort((a, b) => b.isOwn - a.isOwn || b.at - a.at), save };
}
