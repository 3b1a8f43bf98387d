// Getting a board, from a site or from a report's files.
"use strict";

async function fetchBoard() {
  if (state.board) return state.board;
  const response = await fetch(root.dataset.url).catch(() => null);
  if (!response?.ok) throw new Error("This board could not be loaded. Reload the page to try again.");
  return response.json();
}

const files = new Map();

/** Each of a report's data files is a script that hands its contents to `arenaReplays`. */
function load(name) {
  if (!files.has(name)) {
    const script = Object.assign(document.createElement("script"), { src: `replays/${name}.js` });
    const contents = new Promise((resolve, reject) => {
      script.onload = () => resolve(script.contents);
      script.onerror = () => {
        files.delete(name);
        reject(new Error(`The report's file replays/${name}.js could not be loaded.`));
      };
    });
    files.set(name, contents);
    document.head.append(script);
  }
  return files.get(name);
}
window.arenaReplays = (contents) => (document.currentScript.contents = contents);

async function reportBoard(match, board) {
  const index = await load("index");
  if (!index.length) throw new Error("No board has been played yet.");
  if (parts.picker.hidden) {
    const option = (each) => new Option(`Match ${each.match}, board ${each.board}`, `match=${each.match}&board=${each.board}`);
    parts.boards.replaceChildren(...index.map(option));
    parts.picker.hidden = false;
  }
  const position = board === null ? 0 : index.findIndex((each) => each.match === (match ?? 0) && each.board === board);
  parts.boards.selectedIndex = position;
  if (position < 0) {
    throw new Error(`That board is not in this report. To add it, run: arena report DIR --board ${match ?? 0}:${board}`);
  }
  const wanted = index[position];
  const found = (await load(wanted.file)).find((each) => each.match === wanted.match && each.board === wanted.board);
  if (!found) throw new Error("The report has been written again. Reload the page.");
  return found;
}
