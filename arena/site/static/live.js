// Keeps a page up to date: the leaderboard in place, and a page that is waiting for something by loading it again.
"use strict";

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

async function follow(table) {
  for (;;) {
    await pause(3);
    if (document.hidden) continue;
    const query = new URLSearchParams(location.search);
    query.set("edition", table.dataset.edition);
    const answer = await fetch(`${table.dataset.source}?${query}`).catch(() => null);
    if (answer?.status === 200) {
      table.innerHTML = await answer.text();
      table.dataset.edition = answer.headers.get("X-Edition");
    }
  }
}

async function reloadWhenDone(marker) {
  for (;;) {
    await pause(2);
    if (document.hidden) continue;
    const answer = await fetch(location.href).catch(() => null);
    if (!answer?.ok) continue;
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("[data-waiting]");
    if (!fresh) return location.reload();
    marker.innerHTML = fresh.innerHTML;
  }
}

document.querySelectorAll("[data-source]").forEach(follow);
document.querySelectorAll("[data-waiting]").forEach(reloadWhenDone);
document.querySelectorAll("form[data-confirm]").forEach((form) => {
  form.addEventListener("submit", (event) => confirm(form.dataset.confirm) || event.preventDefault());
});
