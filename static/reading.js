// Reading a report: the panel that a citation opens, and what can be done with selected words.
// Without this, a citation leads to the list of sources, and a doubt to a page of its own.
(() => {
  const panel = document.getElementById("panel");
  const body = document.getElementById("panel-body");
  const toolbar = document.getElementById("selection");
  const question = document.getElementById("follow-up-text");
  let doubts = [];
  let opener = null;
  let request = null;

  // Forms come back to this page, and show their text box only once it is needed.
  const prepare = (root) => {
    for (const field of root.querySelectorAll("[name=next]")) field.value = location.pathname;
    for (const button of root.querySelectorAll("[data-ask]")) button.hidden = !question;
    for (const box of root.querySelectorAll(".actions .words")) box.hidden = true;
  };
  prepare(document);
  const findDoubts = () => {
    doubts = [...document.querySelectorAll(".report a.flag")];
    for (const button of document.querySelectorAll("[data-step]")) button.hidden = !doubts.length;
  };
  findDoubts();
  document.getElementById("preview")?.addEventListener("htmx:afterSwap", findDoubts);

  const open = async (url, link) => {
    request?.abort(); // a late answer must not replace that of a later click
    request = new AbortController();
    try {
      const response = await fetch(url, { headers: { "HX-Request": "true" }, signal: request.signal });
      if (!response.ok || response.redirected) return location.assign(url); // it says what is wrong
      body.innerHTML = await response.text();
    } catch (error) {
      if (error.name === "AbortError") return;
      body.textContent = body.dataset.failed;
    }
    prepare(body);
    if (link) {
      opener?.removeAttribute("aria-current");
      (opener = link).setAttribute("aria-current", "true");
    }
    for (const each of panel.querySelectorAll("[data-step]")) each.hidden = !doubts.length || !!opener?.closest(".tracked");
    const place = link ? doubts.indexOf(link) : -1;
    const counter = document.getElementById("panel-place");
    counter.textContent = place < 0 ? "" : counter.dataset.text.replace("{place}", place + 1).replace("{count}", doubts.length);
    const staysPut = panel.open && document.activeElement.matches("#panel [data-step]");
    panel.show();
    panel.scrollTop = 0;
    if (!staysPut) panel.focus({ preventScroll: true });
    link?.scrollIntoView({ block: "nearest" });
  };

  const close = () => {
    request?.abort();
    if (!panel.open) return;
    panel.close();
    opener?.removeAttribute("aria-current");
    opener?.focus({ preventScroll: true });
  };

  const step = (way) => {
    const side = way > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const inTurn = way > 0 ? doubts : [...doubts].reverse();
    const from = panel.open && opener;
    const next = inTurn.find((each) => from && from.compareDocumentPosition(each) & side) ?? inTurn[0];
    open(next.href, next);
  };

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a, button");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const report = link.closest(".report[data-citations]");
    if (report && link.matches(".cite a")) {
      const place = [...report.querySelectorAll(".cite")].indexOf(link.closest(".cite"));
      open(`${report.dataset.citations}${place}/${link.textContent}/`, link);
    } else if (link.matches("a.flag")) open(link.href, link);
    else if (link.matches("[data-panel]")) open(link.href, panel.contains(link) ? null : link);
    else if (link.matches("[data-step]")) step(Number(link.dataset.step));
    else if (link.matches("[data-close]")) close();
    else if (link.matches("[data-ask]")) ask(link.dataset.ask);
    else if (link.matches("[data-needs]")) unfold(link);
    else if (link.matches("[data-show]")) show(link.dataset.show);
    else if (link.matches("[data-copy]")) copy(link);
    else return;
    event.preventDefault();
  });

  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    if (toolbar && !toolbar.hidden) toolbar.hidden = true;
    else close();
  });

  const ask = (words) => {
    close();
    toolbar.hidden = true;
    question.value = `${question.value.trim()}\nAbout “${words}”: `.trimStart();
    question.focus();
  };

  const unfold = (button) => {
    const box = button.form.querySelector(".words");
    box.hidden = false;
    box.querySelector("label").textContent = button.dataset.needs;
    Object.assign(box.querySelector("button"), { hidden: false, value: button.value });
    box.querySelector("textarea").focus();
  };

  // Saving an empty comment is stopped here, where the selection is not lost by it.
  document.addEventListener("submit", (event) => {
    const text = event.submitter?.closest(".words")?.querySelector("textarea");
    if (!text || text.value.trim()) return;
    event.preventDefault();
    text.focus();
  });

  const show = (id) =>
    document.querySelector(`.report [data-mark="${CSS.escape(id)}"]`)?.scrollIntoView({ block: "center" });
  addEventListener("load", () => location.hash.startsWith("#mark-") && show(location.hash.slice(6)));

  for (const button of document.querySelectorAll("[data-copy]")) button.hidden = !navigator.clipboard;
  const copy = async (button) => {
    button.dataset.label ??= button.textContent;
    try {
      const response = await fetch(button.dataset.copy);
      if (!response.ok || response.redirected) throw new Error();
      // A chart would be pasted as pages of letters.
      await navigator.clipboard.writeText((await response.text()).replace(/^!\[.*\]\(data:.*\)\n+/gm, ""));
      button.textContent = button.dataset.copied;
    } catch {
      button.textContent = button.dataset.failed;
    }
    setTimeout(() => (button.textContent = button.dataset.label), 2000);
  };

  // The report's own words in a range, as the server counts them.
  const wordsIn = (range) => {
    const part = document.createElement("div");
    part.append(range.cloneContents());
    for (const each of part.querySelectorAll(".cite, .unlisted, .flag, .added, pre, figure, .listed, .track")) each.remove();
    for (const each of part.querySelectorAll("a.aside")) each.textContent = ` (${each.textContent})`;
    for (const each of part.querySelectorAll("p, li, td, th, br, h2, h3, h4")) each.after(" ");
    for (const each of part.querySelectorAll("math")) each.replaceWith("\0");
    return part.textContent.replace(/\s+/g, " ").trim();
  };

  const offer = () => {
    const report = document.querySelector("article .report");
    const selection = getSelection();
    if (toolbar.contains(document.activeElement) && !toolbar.hidden) return;
    const range = selection.isCollapsed ? null : selection.getRangeAt(0).cloneRange();
    const node = range?.commonAncestorContainer;
    const isOutside = (node?.closest ? node : node?.parentElement)?.closest(".listed, pre, .added, .flag, .cite, math");
    const isInside = range && !isOutside && report.contains(range.startContainer);
    if (isInside && !report.contains(range.endContainer)) range.setEndAfter(report.lastChild);
    const words = isInside ? wordsIn(range).split("\0").find((each) => each.trim()) : "";
    toolbar.hidden = !words;
    if (!words) return;
    const before = document.createRange();
    before.setStart(report, 0);
    before.setEnd(range.startContainer, range.startOffset);
    const form = toolbar.querySelector("form");
    form.elements.words.value = form.querySelector("[data-ask]").dataset.ask = words.trim();
    form.elements.before.value = wordsIn(before).slice(-120).replaceAll("\0", "");
    form.querySelector(".words").hidden = true;
    const box = range.getBoundingClientRect();
    const left = Math.min(box.left, document.documentElement.clientWidth - toolbar.offsetWidth - 8);
    toolbar.style.setProperty("--x", `${Math.max(8, left) + scrollX}px`);
    toolbar.style.setProperty("--y", `${box.bottom + scrollY + 8}px`);
  };
  if (!toolbar) return;
  let waiting;
  document.addEventListener("selectionchange", () => {
    clearTimeout(waiting);
    waiting = setTimeout(offer, 200);
  });
  // Pressing a button must not end the selection first.
  toolbar.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
})();
