// Conveniences. Every page works without them.

// A form that destroys something asks first.
document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// The second half of a double click sends no form again.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.form) event.preventDefault();
});

// A browser cannot point at a wrong field that is out of sight, and so would do nothing at all.
// Here a folded field is unfolded, and one that the present choices hide does not count.
document.addEventListener("submit", (event) => {
  if (!event.target.noValidate) return;
  for (const field of event.target.querySelectorAll(":is(input, select, textarea):invalid")) {
    field.closest("details")?.setAttribute("open", "");
    if (field.getClientRects().length && !field.reportValidity()) return event.preventDefault();
  }
});

// Back and a reload restore a form's choices into a fresh page, whose preview must then follow them.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted && performance.getEntriesByType("navigation")[0]?.type === "navigate") return;
  document.querySelector("form:has(#preview)")?.dispatchEvent(new Event("input"));
});

// A refusal takes the address of the page that it came from, or Back would ask to send the form again.
const standsFor = document.querySelector("[data-stands-for]")?.dataset.standsFor;
if (standsFor) history.replaceState(null, "", standsFor);

// A form that comes back with errors starts at the first of them.
const wrong = document.querySelector(".field:has(.errorlist) :is(input, select, textarea)");
if (wrong) {
  document.querySelector("[autofocus]")?.removeAttribute("autofocus");
  wrong.focus();
}

// An open menu closes on a click elsewhere, and on Escape.
document.addEventListener("click", ({ target }) => {
  if (!target.closest(".menu")) document.querySelector(".menu[open]")?.removeAttribute("open");
});
document.addEventListener("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector(".menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// One box ticks all of a list, and shows whether all are ticked.
for (const all of document.querySelectorAll("[data-ticks-all]")) {
  const boxes = [...all.form.querySelectorAll(`[name=${all.dataset.ticksAll}]`)];
  all.closest("label").hidden = false;
  all.form.addEventListener("change", ({ target }) => {
    if (target === all) for (const box of boxes) box.checked = all.checked;
    all.checked = boxes.every((box) => box.checked);
  });
}

// A new account starts in the browser's time zone.
const zone = document.querySelector("[data-guess-zone] [name=time_zone]");
const guess = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zone && [...zone.options].some((option) => option.value === guess)) zone.value = guess;

// Files that are too large are refused before the upload, so that the rest of the form is kept.
document.addEventListener("change", ({ target }) => {
  const limit = target.closest("[data-max-mb]")?.dataset.maxMb;
  if (!limit || !target.files || !target.name) return;
  const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(size > limit * 2 ** 20 ? document.body.dataset.tooLarge.replace("{limit}", limit) : "");
  target.reportValidity();
});

// A click is lost if what was pressed is replaced, or moves, before it is let go.
// So a poll leaves it to the next one, and a form's preview asks again.
const POLL = "[hx-trigger^=every]";
const isPressing = () => document.querySelector(":is(a, button, input, label, summary):active");
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!isPressing()) return;
  if (detail.target.id === "preview") {
    detail.shouldSwap = false;
    detail.target.closest("form").dispatchEvent(new Event("input"));
  } else if (detail.requestConfig.elt.matches(POLL)) {
    detail.shouldSwap = false;
  }
});

// A part of the page that refreshes itself keeps the keyboard's place.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const link = document.activeElement.closest("a[href]");
  if (!link || !detail.target.id || !detail.target.contains(link)) return;
  const same = `#${detail.target.id} a[href="${CSS.escape(link.getAttribute("href"))}"]`;
  const place = [...document.querySelectorAll(same)].indexOf(link);
  const restore = () => document.querySelectorAll(same)[place]?.focus({ preventScroll: true });
  document.addEventListener("htmx:afterSwap", restore, { once: true });
});

// A reload sends a form again whole, with its files and its key against repeats.
for (const button of document.querySelectorAll("[data-reload]")) {
  button.hidden = false;
  button.addEventListener("click", () => location.reload());
}

// While the database is away, a page that refreshes parts of itself says so, and is left alone.
document.addEventListener("htmx:afterRequest", ({ detail: { xhr, successful } }) => {
  const shown = document.getElementById("outage");
  if (successful) return shown?.remove();
  if (shown || xhr.status !== 503 || !xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) return;
  const notice = { id: "outage", className: "notice warning", role: "alert", textContent: xhr.responseText };
  document.querySelector("main").prepend(Object.assign(document.createElement("p"), notice));
});

// Following a citation opens its source's quotes.
const openQuotes = () => document.querySelector(".sources li:target details")?.setAttribute("open", "");
addEventListener("hashchange", openQuotes);
addEventListener("load", openQuotes);

// A reload would stop a link or a form that is on its way, so a later poll must ask again.
// A download looks the same and never leaves the page, hence the limit.
let leavingUntil = 0;
addEventListener("beforeunload", () => (leavingUntil = Date.now() + 10_000));

// When a job's progress reloads the page, what is being typed comes along.
const TYPED = "typed text";
document.addEventListener("htmx:beforeOnLoad", (event) => {
  if (!event.detail.xhr.getResponseHeader("HX-Refresh")) return;
  if (event.target.matches(POLL) && (Date.now() < leavingUntil || isPressing())) return event.preventDefault();
  // After the reload, a fragment would take the focus away from the box.
  if (document.activeElement.matches("textarea")) history.replaceState(history.state, "", location.pathname + location.search);
  addEventListener("pagehide", () => {
    const typed = [...document.querySelectorAll("textarea[id]")]
      .filter((box) => box.value !== box.defaultValue)
      .map((box) => [box.id, box.value, box === document.activeElement ? box.selectionEnd : null]);
    sessionStorage.setItem(TYPED, JSON.stringify(typed));
  });
});
for (const [id, text, caret] of JSON.parse(sessionStorage.getItem(TYPED) ?? "[]")) {
  const box = document.getElementById(id);
  if (!box) continue;
  box.value = text;
  if (caret === null) continue;
  box.focus();
  box.setSelectionRange(caret, caret);
}
sessionStorage.removeItem(TYPED);

// Text that is copied from a page or a document would lose its links, so they are written out.
document.querySelector("[data-keeps-links]")?.addEventListener("paste", (event) => {
  // Even a document that is only parsed has its styles reported as breaches of the page's policy.
  const html = event.clipboardData.getData("text/html").replace(/\sstyle="[^"]*"|<style[^]*?<\/style>/gi, "");
  const copied = new DOMParser().parseFromString(html, "text/html");
  const links = copied.querySelectorAll('a[href^="http"]');
  if (!links.length || event.clipboardData.getData("text/plain").includes("](http")) return;
  for (const link of links) {
    const address = link.href.replaceAll("(", "%28").replaceAll(")", "%29");
    link.textContent = `[${link.textContent.replace(/[[\]]/g, "").trim()}](${address})`;
  }
  // A footnote's mark would otherwise run into the figure before it, and its note lose its number.
  for (const mark of copied.querySelectorAll('sup:has(a[href^="#"]), a[href^="#"]:has(sup)')) {
    mark.textContent = `[${mark.textContent.replace(/[[\]]/g, "").trim()}]`;
  }
  for (const list of copied.querySelectorAll("ol")) {
    [...list.children].forEach((item, n) => (item.querySelector(":scope > p") ?? item).prepend(`${list.start + n}. `));
  }
  for (const each of copied.querySelectorAll("script")) each.remove();
  for (const cell of copied.querySelectorAll("td + td, th + th")) cell.prepend(", ");
  for (const block of copied.querySelectorAll("p, div, li, tr, br, h1, h2, h3, h4")) block.after("\0");
  const blocks = copied.body.textContent.replace(/\s+/g, " ").split("\0").map((each) => each.trim());
  event.preventDefault();
  document.execCommand("insertText", false, blocks.filter(Boolean).join("\n\n"));
});
