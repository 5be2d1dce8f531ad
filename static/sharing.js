// Conveniences on the page that makes a link.

const copyLink = document.getElementById("copy-link");
if (copyLink) {
  copyLink.hidden = false;
  copyLink.addEventListener("click", () => {
    // Unlike navigator.clipboard, this also works on a site that is served over plain http.
    getSelection().selectAllChildren(document.getElementById("secret"));
    copyLink.textContent = document.execCommand("copy") ? copyLink.dataset.copied : copyLink.dataset.notCopied;
  });
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-tick-all]")) return;
  for (const box of target.form.querySelectorAll("[name=show]")) box.checked = true;
  target.form.dispatchEvent(new Event("input"));
});
