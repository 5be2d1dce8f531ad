// The button adds up the prices that are ticked, also when Back has put the ticks there.
const total = document.getElementById("total");
const comparison = total.closest("form");

function addUp() {
  const ticked = new FormData(comparison).getAll("providers");
  const sum = ticked.reduce((sum, id) => sum + Number(comparison.elements[`shown_price_${id}`].value), 0);
  const text = total.dataset.text.replace("{sum}", sum.toLocaleString(document.documentElement.lang));
  total.textContent = sum ? ` · ${text}` : "";
}

comparison.addEventListener("change", ({ target }) => target.name === "providers" && addUp());
addEventListener("pageshow", () => setTimeout(addUp));
