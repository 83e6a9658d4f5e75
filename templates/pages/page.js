// Sends forms to the JSON API, and keeps the page current without touching what is being typed.
"use strict";

const root = document.documentElement;
const byId = (id) => document.getElementById(id);
if (localStorage.theme) root.dataset.theme = localStorage.theme;

// The token is kept where only this host and port can read it, and out of the history. A link
// that the server has turned down is an old one.
const isLocked = "locked" in root.dataset;
const address = new URL(location);
if (address.searchParams.has("token") && !isLocked) localStorage.token = address.searchParams.get("token");
address.searchParams.delete("token");
history.replaceState(null, "", address);

const request = (path, options = {}) =>
  fetch(path, { ...options, headers: { ...options.headers, Authorization: `Bearer ${localStorage.token}` } });

const scrollKey = `scroll ${location.pathname}`;
addEventListener("pagehide", () => (sessionStorage[scrollKey] = scrollY));

// A link or a reload brings an empty page, since it cannot send the token. This fills it.
async function unlock() {
  const response = localStorage.token && (await request(location.pathname).catch(() => null));
  if (!response || response.status === 401) {
    byId("locked").hidden = false;
    showUnsent();
    addEventListener("storage", ({ key }) => key === "token" && location.reload());
    return false;
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const note of page.querySelectorAll("noscript")) note.remove();
  document.title = page.title;
  document.body.replaceWith(page.body);
  if (performance.getEntriesByType("navigation")[0]?.type !== "navigate") scrollTo(0, Number(sessionStorage[scrollKey] ?? 0));
  else byId(location.hash.slice(1))?.scrollIntoView();
  return true;
}

// For each thing to decide, the digest that it had when this page first showed it. A decision
// names that one, so the server refuses it if an update has since put other content on the page.
const seen = new Map();

function noteDigest() {
  const { subject, digest } = byId("main").dataset;
  if (digest && !seen.has(subject)) seen.set(subject, digest);
  byId("stale").hidden = !digest || seen.get(subject) === digest;
}

// What is typed is stored until it is sent or discarded. A field that serves one decision after
// another says in `data-about` which it is for now, so that a draft never moves on to the next.
const DRAFTS = "[data-post] :is(textarea[id], input[type=text][id])";
const draftPrefix = `draft ${location.pathname} `;
const draftKey = (field) => `${draftPrefix}${field.id} ${field.dataset.about ?? ""}`;
const drafts = (scope) => [...scope.querySelectorAll(DRAFTS)];
const filledFrom = new WeakMap();
// Another tab may store its own text for the same field, so this one also remembers what it typed.
const typedHere = new Map();

function storeDraft(key, text) {
  if (text.trim()) {
    typedHere.set(key, text);
    localStorage.setItem(key, text);
  } else {
    typedHere.delete(key);
    localStorage.removeItem(key);
  }
}

const storedDraft = (key) => typedHere.get(key) ?? localStorage.getItem(key) ?? "";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Shows each draft whose field has gone, such as after a decision that was made elsewhere.
function showUnsent() {
  const inFields = drafts(document).map(draftKey);
  const keys = [...new Set([...typedHere.keys(), ...Object.keys(localStorage)])].sort();
  const unsent = keys.filter((key) => key.startsWith(draftPrefix) && !inFields.includes(key));
  const list = byId("unsent") ?? element("div", { id: "unsent", className: "stack" });
  if (!list.isConnected) (document.querySelector(".notices") ?? byId("main")).prepend(list);
  if (list.dataset.keys === JSON.stringify(unsent)) return;
  list.dataset.keys = JSON.stringify(unsent);
  const notice = (key) => {
    const copy = element("button", { type: "button" }, "Copy");
    copy.dataset.copy = "";
    const discard = element("button", { type: "button", onclick: () => (storeDraft(key, ""), showUnsent()) }, "Discard");
    const text = element("span", { className: "grow words" }, storedDraft(key));
    const title = element("b", {}, "You typed this here, and it was not sent.");
    return element("div", { className: "banner warn stack tight" }, title, element("div", { className: "line" }, text, copy, discard));
  };
  list.replaceChildren(...unsent.map(notice));
}

// A command to copy does what the form would, so it gets the comment that is typed there.
function addCommentToCommands() {
  for (const holder of document.querySelectorAll("[data-command]")) {
    const { command } = holder.dataset;
    const comment = holder.closest("form").elements.comment.value.trim();
    const quoted = `'${comment.replaceAll("'", "'\\''")}'`;
    const text = comment ? `${command.replace(/ --comment TEXT$/, "")} --comment=${quoted}` : command;
    const code = holder.querySelector("code");
    code.classList.add("words");
    if (code.textContent !== text) code.textContent = text;
  }
}

// What a refusal was about. It is taken off the screen once that has changed.
const situation = () => JSON.stringify([byId("main").dataset.subject, byId("main").dataset.digest]);

function hideRefusals(isOld = () => true) {
  for (const box of document.querySelectorAll("[data-situation]")) box.hidden ||= isOld(box);
}

function settle() {
  noteDigest();
  for (const field of drafts(document)) {
    const key = draftKey(field);
    if (filledFrom.get(field) !== key) field.value = storedDraft(key) || (filledFrom.has(field) ? "" : field.value);
    filledFrom.set(field, key);
  }
  showUnsent();
  addCommentToCommands();
  hideRefusals((box) => box.dataset.situation !== situation());
}

// Makes `node` like `fresh` in place, so that fields keep their text, focus and selection.
function morph(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return;
  }
  if (node.hasAttribute("data-keep")) return;
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "aria-busy" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const kind = (child) => `${child.nodeName}#${child.getAttribute?.("id") ?? ""}`;
  const waiting = new Map();
  for (const child of [...node.childNodes].reverse()) {
    if (!waiting.has(kind(child))) waiting.set(kind(child), []);
    waiting.get(kind(child)).push(child);
  }
  const pairs = [...fresh.childNodes].map((child) => [waiting.get(kind(child))?.pop(), child]);
  for (const child of [...waiting.values()].flat()) child.remove();
  // Moving an element would take its focus away, so only text is put in order around it.
  let last = null;
  for (const [old, child] of pairs) {
    if (old) morph(old, child);
    const next = old ?? child;
    const follows = !last || last.compareDocumentPosition(next) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (old?.nodeType !== Node.ELEMENT_NODE || !follows) {
      if ((last ? last.nextSibling : node.firstChild) !== next) last ? last.after(next) : node.prepend(next);
    }
    last = next;
  }
}

let served;
let updates = Promise.resolve();

// One update runs at a time, so that whoever waits for one sees a page that was read after they asked.
const refresh = () => (updates = updates.then(update, update));

async function update() {
  const response = await request(location.pathname).catch(() => null);
  const text = await response?.text().catch(() => null);
  byId("offline").hidden = Boolean(text);
  byId("restarted").hidden = response?.status !== 401;
  if (!text || response.status === 401) return;
  if (!response.headers.get("Content-Type")?.startsWith("text/html") || text === served) return;
  served = text;
  const fresh = new DOMParser().parseFromString(text, "text/html");
  document.title = fresh.title;
  const hadFocus = byId("main").contains(document.activeElement);
  morph(byId("main"), fresh.getElementById("main"));
  // The keyboard goes on from the content, and not from the top, when its control has gone.
  if (hadFocus && document.activeElement === document.body) byId("main").focus({ preventScroll: true });
  settle();
}

let pollTimer;

function schedulePoll(delay = Number(byId("main").dataset.poll ?? 3000)) {
  clearTimeout(pollTimer);
  pollTimer = setTimeout(async () => {
    if (!document.hidden) await refresh();
    schedulePoll();
  }, delay);
}

// An answer is an option's number, a mark, or the person's own words.
function answersOf(form) {
  const answers = {};
  for (const question of form.querySelectorAll("[data-question]")) {
    const picked = question.querySelector(":checked")?.value;
    const words = question.querySelector("input[type=text]").value.trim();
    if (picked === "words") answers[question.dataset.question] = { words };
    else if (picked) answers[question.dataset.question] = Number(picked) ? { option: Number(picked) } : picked;
  }
  return answers;
}

function bodyOf(form, button) {
  const body = {};
  for (const field of form.elements) {
    const { name, type, value, dataset } = field;
    if (!name || field.closest("[data-question]") || type === "submit") continue;
    if ("list" in dataset) body[name] = [...(body[name] ?? []), ...(field.checked ? [value] : [])];
    else if ("lines" in dataset) body[name] = value.split("\n").filter((line) => line.trim());
    else if (type === "checkbox") body[name] = field.checked;
    else if (type === "number") body[name] = value ? Number(value) : null;
    else body[name] = value;
  }
  if (button?.name) body[button.name] = button.value;
  if (button?.dataset.option) body.comment = `${button.dataset.option}\n${body.comment}`.trim();
  if (form.querySelector("[data-question]")) body.answers = answersOf(form);
  if ("decides" in form.dataset) body.digest = seen.get(byId("main").dataset.subject);
  return { ...body, ...JSON.parse(button?.dataset.send ?? "{}") };
}

function say(form, tone, message, ...details) {
  const box = form.querySelector("[role=alert]") ?? byId("said");
  box.replaceChildren(element("b", {}, message), ...details.filter(Boolean).map((text) => element("p", {}, text)));
  if (tone === "good") delete box.dataset.situation;
  else box.dataset.situation = situation();
  box.className = `banner words ${tone}`;
  box.hidden = false;
  box.scrollIntoView({ block: "nearest" });
}

const sentence = (text) => text && text.replace(/^[a-z]+\b(?![-_.])/, (word) => word[0].toUpperCase() + word.slice(1));

let saidTimer;

async function send(form, button) {
  const notices = document.querySelector(".notices");
  hideRefusals();
  const body = bodyOf(form, button);
  const needed = button?.dataset.needs && form.elements[button.dataset.needs];
  if (needed && !needed.value.trim() && !Object.keys(body.answers ?? {}).length) {
    say(form, "warn", "Say what the agent needs to know first.");
    return needed.focus();
  }
  if (button?.dataset.confirm && !confirm(button.dataset.confirm)) return;
  // An update may take the fields away, or give them to the next decision, before the reply comes.
  const sent = drafts(form).map(draftKey);
  const headers = { "Content-Type": "application/json" };
  const response = await request(form.dataset.post, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => null);
  const { error, findings = [], page, message, stays } = response ? await response.json() : {};
  clearTimeout(saidTimer);
  if (!response || response.status === 401) {
    await refresh();
    return say(form, "bad", "This was not sent.", "What you typed is kept.");
  }
  if (!error || error.created) {
    for (const key of sent) storeDraft(key, "");
    form.reset();
  }
  if (error) {
    await refresh();
    const causes = findings.map((finding) => `${finding.path}:${finding.line}: ${finding.message}`);
    // The refusal may be the news that the form is no longer called for.
    return say(form.isConnected ? form : notices, "bad", sentence(error.message), ...causes, sentence(error.help), error.command);
  }
  byId("said").hidden = true;
  form.closest("details")?.removeAttribute("open");
  if (page && page !== location.pathname) return location.assign(page);
  await refresh();
  if ("decides" in form.dataset) seen.clear();
  settle();
  // What an action sets going is often over at once.
  schedulePoll(300);
  if (message) {
    say(notices, "good", message);
    if (!stays) saidTimer = setTimeout(() => (byId("said").hidden = true), 5000);
  }
}

addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.dataset.go) return location.assign(form.dataset.go + encodeURIComponent(form.elements.path.value.trim()));
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  try {
    await send(form, event.submitter);
  } catch (error) {
    say(form, "bad", "The page failed. Reload it to see what was done.", String(error), "What you typed is kept.");
    throw error;
  } finally {
    form.ariaBusy = null;
  }
});

addEventListener("input", ({ target }) => {
  if (target.matches(DRAFTS)) storeDraft(draftKey(target), target.value);
  if (target.type === "text") target.closest("[data-question]")?.querySelector("[value=words]").click();
  addCommentToCommands();
});

addEventListener("click", async ({ target }) => {
  if (target.id === "reload") location.reload();
  if (target.id === "said") target.hidden = true;
  if (target.id === "theme") {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = localStorage.theme = isDark ? "light" : "dark";
  }
  if (target.matches("[data-copy]")) {
    await navigator.clipboard.writeText(target.previousElementSibling.textContent);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  }
});

// No key decides anything: each only moves the focus.
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") return target.blur();
  // Enter in a one-line field would press the form's first button, which may be Approve.
  if (key === "Enter" && target.matches("[data-decides] input")) return event.preventDefault();
  if (target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const rows = [...document.querySelectorAll("a.row, .diff > summary")].filter((row) => row.checkVisibility());
  const step = { j: 1, k: -1 }[key];
  const next = step ? rows[Math.max(0, rows.indexOf(target) + step)] : document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!next) return;
  event.preventDefault();
  next.focus();
});

addEventListener("DOMContentLoaded", async () => {
  if (isLocked && !(await unlock())) return;
  settle();
  if ("poll" in byId("main").dataset) schedulePoll(1000);
});
