// Choosing or dropping a folder to import. Its files go as one, with a list of their paths and sizes.

const form = document.getElementById("import-form");
const chooser = document.getElementById("choose-folder");
const said = document.getElementById("folder-status");
const MOST_FILES = 20000;
const isHidden = (path) => path.split("/").some((part) => part.startsWith("."));
document.getElementById("folder-field").hidden = false;

function take(found) {
  const files = found.filter(([path]) => !isHidden(path));
  const size = files.reduce((sum, [, file]) => sum + file.size, 0);
  const limit = form.dataset.maxMb;
  const problem =
    (!files.length && "There is no file in it, apart from hidden ones.") ||
    (files.length > MOST_FILES && "That is more than 20,000 files. Choose a smaller folder.") ||
    (size > limit * 2 ** 20 && `These files exceed ${limit} MB in all. Choose a smaller folder.`);
  const sent = new DataTransfer();
  if (!problem) sent.items.add(new File(files.map(([, file]) => file), "folder"));
  form.elements.folder.files = sent.files;
  form.elements.folder_list.value = JSON.stringify(files.map(([path, file]) => [path, file.size]));
  const count = `${files.length.toLocaleString("en")} file${files.length === 1 ? "" : "s"}`;
  said.textContent = problem || `Ready to import: ${count}.`;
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
  said.textContent = "Reading…";
  try {
    take((await Promise.all(entries.map(filesIn))).flat());
  } catch {
    take([]);
    said.textContent = "Not all of it could be read. Choose it again.";
  }
});
