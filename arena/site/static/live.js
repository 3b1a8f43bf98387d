// This script keeps an open page up to date. Every few seconds it fetches the page again, and replaces each part that
// is marked data-live="SECONDS" if the part's text has changed. A part is matched by its id. The ladder fetches only
// its table, from the address in data-source, and gets an empty answer while its edition is current.
"use strict";

{
  const FOCUSABLE = "a, button, summary, [tabindex]";
  const liveParts = (page) => [...page.querySelectorAll("[data-live]")];
  const ladder = document.querySelector("[data-source]");

  /** Return the account, and on the Team page the team, that a page was drawn for. */
  const subjectOf = (page) => page.getElementById("connection")?.dataset.subject;

  /** Replace a part of the page, keeping the keyboard's focus and whichever <details> are open. */
  const replace = (part, fresh) => {
    const focused = part.contains(document.activeElement) ? document.activeElement : null;
    const place = [...part.querySelectorAll(FOCUSABLE)].indexOf(focused);
    const details = fresh.querySelectorAll("details");
    part.querySelectorAll("details").forEach((each, index) => details[index]?.toggleAttribute("open", each.open));
    part.replaceWith(fresh);
    if (!focused) return;
    // Rows change places, so the focus goes to the same link if it is still there, and otherwise to the same position.
    const now = [...fresh.querySelectorAll(FOCUSABLE)];
    const isSame = (each) => each.href === focused.href && each.textContent === focused.textContent;
    const same = now[place] && isSame(now[place]) ? now[place] : now.find(isSame);
    (same ?? now[place] ?? now.at(-1))?.focus({ preventScroll: true });
  };

  /** Update the live parts once. Resolve to a sentence that says what went wrong, or to "" if nothing did. */
  const update = async () => {
    const query = new URLSearchParams(location.search);
    if (ladder) query.set("edition", ladder.dataset.edition);
    const address = `${ladder?.dataset.source ?? location.pathname}?${query}`;
    const answer = await fetch(address, { headers: { "X-Live": "1" }, redirect: "manual" }).catch(() => null);
    if (answer?.type === "opaqueredirect") return "This page has stopped updating, perhaps because your sign-in has lapsed. Load it again.";
    if ([403, 404].includes(answer?.status)) return "This page is no longer here.";
    if (!answer?.ok) return "The site does not answer, so this page may be out of date. It will keep trying.";
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    // Otherwise another account's or team's details, and its buttons, would appear under this one's heading.
    if (!ladder && subjectOf(page) !== subjectOf(document)) return "This page has stopped updating, since your account or your team has changed. Load it again.";
    for (const part of liveParts(document)) {
      const fresh = page.getElementById(part.id);
      if (fresh && fresh.textContent !== part.textContent) replace(part, fresh);
    }
    if (ladder) ladder.dataset.edition = answer.headers.get("X-Edition") ?? ladder.dataset.edition;
    return "";
  };

  /** Keep updating while the page has live parts, except while its tab is hidden. */
  const follow = async () => {
    const notice = document.getElementById("connection");
    while (liveParts(document).length) {
      const seconds = Math.min(...liveParts(document).map((part) => Number(part.dataset.live)));
      await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
      if (document.hidden) continue;
      const problem = await update().catch(() => "");
      if (problem !== notice.textContent) Object.assign(notice, { textContent: problem, className: problem && "notice" });
    }
  };
  follow();
}
