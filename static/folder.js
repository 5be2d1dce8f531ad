// Choosing or dropping a folder to import. Its files go as one, with a list of their paths and sizes.

const form = document.getElementById("import-form");
const chooser = document.getElementById("choose-folder");
const said = document.getElementById("folder-status");
const words = said.dataset;
const MOST_FILES = 20000;
const isHidden = (path) => path.split("/").some((part) => part.startsWith("."));
document.getElementById("folder-field").hidden = false;

function take(found) {
  const files = found.filter(([path]) => !isHidden(path));
  const size = files.reduce((sum, [, file]) => sum + file.size, 0);
  const limit = form.dataset.maxMb;
  const problem =
    (!files.length && words.empty) ||
    (files.length > MOST_FILES && words.tooMany) ||
    (size > limit * 2 ** 20 && words.tooLarge);
  const sent = new DataTransfer();
  if (!problem) sent.items.add(new File(files.map(([, file]) => file), "folder"));
  form.elements.folder.files = sent.files;
  form.elements.folder_list.value = JSON.stringify(files.map(([path, file]) => [path, file.size]));
  const count = files.length.toLocaleString(document.documentElement.lang);
  const ready = files.length === 1 ? words.readyOne : words.ready.replace("{count}", count);
  said.textContent = problem || ready;
}

async function filesIn(entry) {
  if (entry.isFile) {
    return [[entry.fullPath.slice(1), await new Promise((...then) => entry.file(...then))]];
  }
  const reader = entry.createReader();
  const found = [];
  // Each call gives a hundred at most.
  for (let more; (more = await new Promise((...then) => reader.readEntries(...then))).length; ) {
    for (const each of more) if (!isHidden(each.name)) found.push(await filesIn(each));
  }
  return found.flat();
}

const takeChosen = () => take([...chooser.files].map((file) => [file.webkitRelativePath, file]));
chooser.addEventListener("change", takeChosen);
// Back restores the chosen folder, but not what was made of it.
addEventListener("pageshow", () => chooser.files.length && takeChosen());

document.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
document.addEventListener("drop", async (event) => {
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.length) return;
  event.preventDefault();
  chooser.value = "";
  said.textContent = words.reading;
  try {
    take((await Promise.all(entries.map(filesIn))).flat());
  } catch {
    take([]);
    said.textContent = words.failed;
  }
});
