// Playing: the person's actions, the pace of the bots' moves, and the keys. It is loaded after the other play-*.js.
"use strict";

// The milliseconds for which a move stays before the next. A whole trick or auction stays twice as long.
const PACES = { Slow: 1100, Normal: 600, Instant: 0 };
const PATIENCE = 700;
let pace = remembered("localStorage", "pace") in PACES ? remembered("localStorage", "pace") : "Normal";
let timer = null;
let usesKeys = false;

/** Show the server's position, starting at frame `from` and going on move by move. */
function showPosition(position, from) {
  closeReview();
  Object.assign(game, { earlierTotals: game.position?.totals, position, hint: null, remark: "" });
  const { rotation, seat } = position;
  Object.assign(state, { board: { rotations: [rotation] }, rotation: 0, frames: framesOf(rotation), seat, person: seat });
  showFrame(PACES[pace] ? from : Infinity);
  if (!isCaughtUp()) keepInSight();
}

/** On a phone the calls are under the table, so the page scrolls to the first few of them, and back for the play. */
function keepInSight() {
  const wanted = [...ui.options.querySelectorAll("[data-move], [data-key=review]")].slice(0, 3).at(-1);
  const isBelow = ui.options.getBoundingClientRect().top > ui.felt.getBoundingClientRect().bottom;
  if (ui.problem.hidden) (isBelow && wanted ? wanted : ui.felt.parentElement).scrollIntoView({ block: "nearest" });
}

/** Put the person's move on the table at once, since the answer waits for the bots' moves too. */
function showOwnMove(move) {
  const { rotation, seat } = game.position;
  const deal = rotation.deals.at(-1);
  const callsAdded = deal.contract ? 0 : 1;
  const ahead = {
    ...deal,
    moves: `${deal.moves} ${move.replace("misere", "misère")}`,
    movers: deal.movers + seat,
    calls: deal.calls + callsAdded,
    playFrom: deal.playFrom + callsAdded,
    winners: takers(currentFrame()).join(""),
    toMove: null,
  };
  state.frames = framesOf({ ...rotation, deals: [...rotation.deals.slice(0, -1), ahead] });
  Object.assign(game, { hint: null, remark: "" });
  showFrame(state.at + 1);
}

function showFrame(at) {
  clearTimeout(timer);
  const isFresh = at === state.at + 1;
  state.at = clamp(at);
  drawGame(isFresh);
  const frame = currentFrame();
  const beats = !frame.made ? 1 : isOver(frame) ? 5 : isPause(frame) ? 2 : 1;
  if (!isCaughtUp()) timer = setTimeout(() => showFrame(state.at + 1), PACES[pace] * beats);
  else if (!game.isWaiting) {
    keepInSight();
    focusChoice();
  }
}

/** One request at a time. If the game has moved on elsewhere, the answer is its position, and that is shown. */
async function waitFor(action, move, from = Infinity) {
  if (game.isWaiting) return null;
  game.isWaiting = true;
  gameRoot.setAttribute("aria-busy", true);
  // Most answers come before anyone would notice the wait.
  const slow = setTimeout(() => {
    game.isSlow = true;
    if (game.position && ui.review.hidden) drawGame();
  }, PATIENCE);
  const answer = await ask(action, move);
  clearTimeout(slow);
  game.isWaiting = game.isSlow = false;
  if (answer?.position) showPosition(answer.position, answer.notice ? Infinity : from);
  else if (game.position) backToTable();
  return answer;
}

const act = (action) => waitFor(action, "", action === "next" ? 0 : Infinity);
const undoMove = () => game.position.canUndo && !game.isFinished && act("undo");

function makeMove(move) {
  if (!isYourTurn()) return;
  waitFor("move", move, state.at + 1);
  showOwnMove(move);
}

function refuseCard() {
  if (!isYourTurn()) return;
  const { label, move } = game.position.options[0];
  game.remark = label ? "Cards are played after the bidding. Choose from the list." : `You hold ${SUIT_NAMES[move[0]]}, so you must play one.`;
  game.hint = null;
  drawGame();
}

async function askHint() {
  const answer = isYourTurn() && (await waitFor("hint"));
  if (!answer || answer.position) return;
  const { coach, options } = game.position;
  game.hint = answer.hint;
  if (!game.hint) game.remark = `${coach} could not give a hint.`;
  else if (options.length === 1) game.remark = `Your only choice is ${moveLabel(game.hint.move)}.`;
  else game.remark = `${coach} would ${options[0].label ? "choose" : "play"} ${moveLabel(game.hint.move)}.`;
  drawGame();
  focusChoice();
}

async function finishGame() {
  const answer = await waitFor("finish");
  game.isFinished = Boolean(answer && !answer.position);
  drawGame();
}

const choiceButtons = () => [...ui.stage.querySelectorAll("[data-move], .endings button")];

function focusChoice() {
  if (!usesKeys || ui.primer.open) return;
  const all = choiceButtons();
  (all.find((each) => game.hint && each.dataset.move === game.hint.move) ?? all[0])?.focus();
}

function moveFocus(step) {
  const all = choiceButtons();
  const at = all.indexOf(document.activeElement);
  all.at(at < 0 ? Math.min(step, 0) : (at + step) % all.length)?.focus();
}

const hurry = () => isCaughtUp() || showFrame(Infinity);
const KEYS = {
  arrowleft: () => moveFocus(-1),
  arrowright: () => moveFocus(1),
  h: askHint,
  u: undoMove,
  "?": () => ui.primer.showModal(),
  escape: hurry,
};

// Elsewhere these scroll the page.
const LIST_KEYS = { ...KEYS, arrowup: KEYS.arrowleft, arrowdown: KEYS.arrowright };

function onGameKey(event) {
  if (!game.position || ui.primer.open || event.ctrlKey || event.metaKey || event.altKey) return;
  usesKeys = true;
  // A key that is held would play one card after another.
  if (event.repeat && event.key === "Enter") return event.preventDefault();
  const keys = ui.options.contains(event.target) ? LIST_KEYS : KEYS;
  const action = ui.review.hidden ? keys[event.key.toLowerCase()] : event.key === "Escape" && backToTable;
  if (!action) return;
  event.preventDefault();
  action();
}

function drawPaces() {
  const choose = (name) => {
    pace = remembered("localStorage", "pace", name);
    drawPaces();
    ui.pace.querySelector('[aria-pressed="true"]').focus();
    if (!PACES[pace]) hurry();
  };
  ui.pace.replaceChildren(...Object.keys(PACES).map((name) => segment(name, name === pace, () => choose(name))));
}

ui.hint.addEventListener("click", askHint);
ui.undo.addEventListener("click", undoMove);
ui.help.addEventListener("click", KEYS["?"]);
document.addEventListener("keydown", onGameKey);
document.addEventListener("pointerdown", () => (usesKeys = false));
drawPaces();
waitFor("show", "", gameId ? Infinity : 0);
