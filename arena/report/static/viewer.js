// The replay viewer. It shows what arena/report/replays.py has worked out, and knows no rule of the game.
// This is a classic script because browsers refuse modules, and fetch, on file:// pages.
(() => {
  "use strict";

  const root = document.querySelector(".viewer");
  if (!root) return;
  const parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((each) => [each.dataset.part, each]));

  const SEATS = ["N", "E", "S", "W"];
  const SEAT_NAMES = { N: "North", E: "East", S: "South", W: "West" };
  const SUIT_NAMES = { S: "spades", H: "hearts", D: "diamonds", C: "clubs" };
  // The variation selector keeps phones from drawing the suits as emoji.
  const PIPS = { S: "♠\ufe0e", H: "♥\ufe0e", D: "♦\ufe0e", C: "♣\ufe0e" };
  const SUIT_ORDER = "SHCD";
  const SIDES = ["bottom", "left", "top", "right"];

  // `at` indexes the rotation's frames. `seat` is the one whose view is shown, and `mark` one that a link points out.
  const state = { board: null, rotation: 0, frames: [], at: 0, seat: null, mark: null };

  // Elements. Strings always become text nodes, so nothing that a bot wrote is ever read as HTML.

  function make(tag, classes, ...children) {
    const element = document.createElement(tag);
    const names = [classes].flat().filter(Boolean).join(" ");
    if (names) element.className = names;
    element.append(...children.flat().filter(Boolean));
    return element;
  }

  function button(label, key, action, classes) {
    const element = make("button", classes, label);
    element.type = "button";
    element.dataset.key = key;
    element.addEventListener("click", action);
    return element;
  }

  const rankOf = (card) => (card[1] === "T" ? "10" : card[1]);
  const colourOf = (card) => ("HD".includes(card[0]) ? "red" : "");
  const cardText = (card) => rankOf(card) + PIPS[card[0]];
  const signed = (number) => (number > 0 ? `+${number}` : String(number));
  const capital = (text) => text[0].toUpperCase() + text.slice(1);
  const contractText = (deal) => `${capital(deal.contract)} by ${[...deal.bidders].join(" and ")}`;

  function face(card, extra) {
    const index = make("b", "", make("span", "", rankOf(card)), make("span", "", PIPS[card[0]]));
    const element = make("div", ["playing-card", colourOf(card), extra], index, make("i", "", PIPS[card[0]]));
    element.dataset.card = card;
    element.setAttribute("role", "img");
    element.setAttribute("aria-label", `${rankOf(card)} of ${SUIT_NAMES[card[0]]}`);
    return element;
  }

  // Positions

  /** Each position of a rotation: a deal or goulash, and how many of its moves are made. */
  function framesOf(rotation) {
    let first = 0;
    return rotation.deals.flatMap((deal, goulash) => {
      const start = first;
      const moves = deal.moves.split(" ").map((text, index) => ({
        index,
        text: text.replaceAll("_", " "),
        seat: deal.movers[index],
        kind: index < deal.calls ? "call" : index < deal.playFrom ? "trump" : "card",
        trick: Math.floor((index - deal.playFrom) / SEATS.length),
        note: rotation.notes[start + index],
        faults: rotation.faults.filter(([move]) => move === start + index),
      }));
      first += moves.length;
      return Array.from({ length: moves.length + 1 }, (_, made) => ({ deal, goulash, moves, made, number: start + made }));
    });
  }

  const currentRotation = () => state.board.rotations[state.rotation];
  const playerAt = (seat) => currentRotation().players[SEATS.indexOf(seat)];
  const isSeen = (seat) => !state.seat || state.seat === seat;
  const cardsPlayed = (frame) => frame.moves.slice(frame.deal.playFrom, frame.made);
  const takers = (frame) => [...frame.deal.winners].slice(0, Math.floor(cardsPlayed(frame).length / SEATS.length));
  const isOver = (frame) => frame.made === frame.moves.length;
  const isPause = ({ made, deal }) => !made || (made >= deal.playFrom && (made - deal.playFrom) % SEATS.length === 0);
  const sideOf = (seat) => SIDES[(SEATS.indexOf(seat) - SEATS.indexOf(state.seat ?? "S") + 4) % 4];

  // The table

  function hand(frame, seat) {
    const { deal, made } = frame;
    const gone = new Set(cardsPlayed(frame).map((move) => move.text));
    const held = deal.hands[SEATS.indexOf(seat)].split(" ").filter((card) => !gone.has(card));
    held.sort((one, other) => SUIT_ORDER.indexOf(one[0]) - SUIT_ORDER.indexOf(other[0]));
    const isFaceUp = isSeen(seat) || (deal.open === seat && made >= deal.openFrom);
    const shown = held.filter((card) => isFaceUp || card === deal.turned);
    // Backs come first: the turned card's place among them would betray the hand's shape.
    const backs = held.slice(shown.length).map(() => make("div", "playing-card back"));
    const faces = shown.map((card) => face(card, card === deal.turned && "turned"));
    const element = make("div", ["hand", sideOf(seat)], backs, faces);
    element.dataset.seat = seat;
    element.setAttribute("role", "group");
    element.setAttribute("aria-label", `${SEAT_NAMES[seat]}'s hand`);
    return element;
  }

  function plate(frame, seat) {
    const { deal, made, moves } = frame;
    const tricks = takers(frame).filter((taker) => taker === seat).length;
    let detail = seat === deal.dealer ? "dealer" : SEAT_NAMES[seat];
    if (deal.contract && made >= deal.playFrom) detail = tricks === 1 ? "1 trick" : `${tricks} tricks`;
    if (state.at === state.frames.length - 1) detail = `${signed(currentRotation().scores[SEATS.indexOf(seat)])} · ${detail}`;
    const isBidder = made >= deal.calls && deal.bidders.includes(seat);
    const classes = ["plate", sideOf(seat), isBidder && "bidder", moves[made]?.seat === seat && "to-move"];
    const element = make("div", classes, make("b", "", seat), make("bdi", "", playerAt(seat)), make("small", "", detail));
    element.title = playerAt(seat);
    return element;
  }

  /** The trick in progress or just taken, or else each seat's latest call. */
  function centre(frame, isFresh) {
    const made = frame.moves.slice(0, frame.made);
    const last = made.at(-1);
    const isPlay = last?.kind === "card";
    const shown = isPlay
      ? cardsPlayed(frame).filter((move) => move.trick === last.trick)
      : [...new Map(made.map((move) => [move.seat, move])).values()];
    return shown.map((move) => {
      const isWinner = isPlay && takers(frame)[move.trick] === move.seat;
      const words = move.kind === "trump" ? SUIT_NAMES[move.text] : move.text;
      const content = isPlay ? face(move.text) : make("div", ["call", move.text === "pass" && "pass"], words);
      return make("div", ["spot", sideOf(move.seat), isWinner && "winner", isFresh && move === last && "fresh"], content);
    });
  }

  // The commentary

  function heading(frame) {
    const { deal, made, goulash } = frame;
    const turned = `${SEAT_NAMES[deal.dealer]} deals and turns ${cardText(deal.turned)}`;
    if (made < deal.calls) return [goulash ? `Goulash ${goulash}` : "Auction", turned];
    if (!deal.contract) return ["No contract", capital(deal.result)];
    if (made < deal.playFrom) return [contractText(deal), "Trumps are yet to be named"];
    const trumps = deal.trump ? `${PIPS[deal.trump]} ${capital(SUIT_NAMES[deal.trump])}` : "No trumps";
    const taken = takers(frame).filter((seat) => deal.bidders.includes(seat)).length;
    return [contractText(deal), `${trumps} · ${isOver(frame) ? deal.result : `needs ${deal.needs}, has ${taken}`}`];
  }

  function story(frame) {
    const [title, detail] = heading(frame);
    const lines = [make("h2", "", title), make("p", "muted", detail)];
    const move = frame.moves[frame.made - 1];
    const who = (seat) => [make("bdi", "", playerAt(seat)), ` (${seat})`];
    if (!move) return [...lines, make("p", "", who(frame.moves[0].seat), " speaks first.")];
    const deed = {
      call: () => (move.text === "pass" ? "passes" : `calls ${move.text}`),
      trump: () => `names ${SUIT_NAMES[move.text]}`,
      card: () => `plays ${cardText(move.text)}`,
    }[move.kind]();
    const taker = move.kind === "card" && takers(frame)[move.trick];
    lines.push(make("p", "", who(move.seat), ` ${deed}.`, taker && ` ${SEAT_NAMES[taker]} takes it.`));
    if (move.note && isSeen(move.seat)) lines.push(make("blockquote", "note", move.note));
    for (const [, seat, kind, isSubstituted] of move.faults) {
      const sequel = isSubstituted ? "The substitute made this move." : "The move stood.";
      lines.push(make("p", "fault", `${SEAT_NAMES[seat]} had a fault (${kind}). ${sequel}`));
    }
    return lines;
  }

  function logCell(frame, move) {
    // One seat's view does not run ahead, since later cards would show the other hands.
    if (!move || (state.seat && move.index >= frame.made)) return make("td");
    const isCard = move.kind === "card";
    const isComplete = !state.seat || move.trick < takers(frame).length;
    const label = isCard ? cardText(move.text) : move.kind === "trump" ? SUIT_NAMES[move.text] : move.text;
    const cell = button(label, `move ${move.index}`, () => go(state.at - frame.made + move.index + 1), [
      isCard ? colourOf(move.text) : "call",
      isCard && isComplete && frame.deal.winners[move.trick] === move.seat && "winner",
      isCard && (move.index - frame.deal.playFrom) % SEATS.length === 0 && "lead",
      move.index >= frame.made && "ahead",
      move.note && isSeen(move.seat) && "noted",
      move.faults.length && "faulty",
    ]);
    if (move.index === frame.made - 1) cell.setAttribute("aria-current", "step");
    return make("td", "", cell);
  }

  function log(frame) {
    const rounds = [];
    const tricks = [];
    for (const move of state.seat ? frame.moves.slice(0, frame.made) : frame.moves) {
      const column = SEATS.indexOf(move.seat);
      if (move.kind !== "card" && (!rounds.length || column < rounds.at(-1).length)) rounds.push([]);
      (move.kind === "card" ? (tricks[move.trick] ??= []) : rounds.at(-1))[column] = move;
    }
    const row = (label, moves) => make("tr", "", make("th", "", label), SEATS.map((_, seat) => logCell(frame, moves[seat])));
    return make(
      "table",
      "log",
      make("thead", "", make("tr", "", ["", ...SEATS].map((seat) => make("th", "", seat)))),
      make("tbody", "", rounds.map((moves, index) => row(index ? "" : "Calls", moves))),
      make("tbody", "", tricks.map((moves, index) => row(String(index + 1), moves))),
    );
  }

  /** Every rotation's result: a column is the same cards in different hands. */
  function scores() {
    const marked = (seat) => seat === (state.seat ?? state.mark) && "marked";
    const rows = state.board.rotations.map((rotation, index) => {
      const deal = rotation.deals.at(-1);
      const result = deal.contract ? `${contractText(deal)}, ${deal.result}` : capital(deal.result);
      const cells = SEATS.map((seat, place) => {
        const score = rotation.scores[place];
        const figure = make("b", score > 0 ? "gain" : score < 0 ? "loss" : "muted", signed(score));
        const fine = rotation.fined.includes(seat) && make("small", "muted", " fined");
        return make("td", marked(seat), make("bdi", "", rotation.players[place]), figure, fine);
      });
      const outcome = make("td", "", result, rotation.deals.length > 1 && " (goulash)");
      const row = make("tr", "", make("th", "", rotation.label), outcome, cells);
      if (index === state.rotation) row.setAttribute("aria-current", "true");
      row.addEventListener("click", () => rotate(index));
      return row;
    });
    const seats = SEATS.map((seat) => make("th", marked(seat), SEAT_NAMES[seat]));
    const head = make("tr", "", make("th"), make("th", "", "Result"), seats);
    return make("table", "scores", make("thead", "", head), make("tbody", "", rows));
  }

  function segment(label, isPressed, action) {
    const element = button(label, `choice ${label}`, action);
    element.setAttribute("aria-pressed", isPressed);
    return element;
  }

  function draw(isFresh = false) {
    const frame = state.frames[state.at];
    const focused = document.activeElement?.dataset.key;
    const seated = SEATS.flatMap((seat) => [plate(frame, seat), hand(frame, seat)]);
    parts.felt.replaceChildren(...seated, ...centre(frame, isFresh));
    parts.story.replaceChildren(...story(frame));
    parts.log.replaceChildren(log(frame));
    parts.scores.replaceChildren(scores());
    parts.rotations.replaceChildren(
      ...state.board.rotations.map(({ label }, index) => segment(label, index === state.rotation, () => rotate(index))),
    );
    parts.seats.replaceChildren(...[null, ...SEATS].map((seat) => segment(seat ?? "All", seat === state.seat, () => look(seat))));
    Object.assign(parts.slider, { max: state.frames.length - 1, value: state.at });
    for (const control of controls) control.setAttribute("aria-disabled", clamp(STEPS[control.dataset.step]()) === state.at);
    if (focused) root.querySelector(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
  }

  // Moving about

  const clamp = (at) => Math.max(0, Math.min(at, state.frames.length - 1));
  const STEPS = {
    start: () => 0,
    "trick-back": () => state.frames.findLastIndex((frame, at) => at < state.at && isPause(frame)),
    back: () => state.at - 1,
    next: () => state.at + 1,
    trick: () => Math.max(state.at, state.frames.findIndex((frame, at) => at > state.at && isPause(frame))),
    end: () => Infinity,
  };
  const controls = root.querySelectorAll("[data-step]");

  function go(at) {
    const isFresh = clamp(at) === state.at + 1;
    state.at = clamp(at);
    draw(isFresh);
    writeAddress();
  }

  function look(seat) {
    state.seat = seat;
    go(state.at);
  }

  /** Auctions differ in length, so play carries on from the same card of the same trick. */
  function rotate(rotation) {
    const played = cardsPlayed(state.frames[state.at]).length;
    const wasAtEnd = state.at === state.frames.length - 1;
    state.rotation = rotation;
    state.frames = framesOf(currentRotation());
    const last = state.frames.at(-1);
    const firstLead = state.frames.length - 1 - cardsPlayed(last).length;
    state.at = clamp(wasAtEnd ? Infinity : played ? firstLead + played : Math.min(state.at, firstLead));
    go(state.at);
  }

  function onKey(event) {
    const isTyping = event.target.matches?.("select, textarea, input:not([type=range])");
    if (parts.stage.hidden || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const steps = event.shiftKey ? { ArrowLeft: "trick-back", ArrowRight: "trick" } : { ArrowLeft: "back", ArrowRight: "next" };
    const step = { ...steps, Home: "start", End: "end" }[event.key];
    const letter = event.key.toUpperCase();
    if (step) go(STEPS[step]());
    else if (letter === "R") rotate((state.rotation + 1) % state.board.rotations.length);
    else if (letter === "A") look(null);
    else if (SEATS.includes(letter)) look(letter);
    else return;
    event.preventDefault();
  }

  // The address

  function writeAddress() {
    const frame = state.frames[state.at];
    const fields = { match: state.board.match, board: state.board.board, rotation: state.rotation, move: frame.number };
    // The end of a thrown-in deal and the start of its goulash have the same number.
    if (currentRotation().deals.length > 1) fields.goulash = frame.goulash;
    if (state.seat) fields.seat = state.seat;
    if (state.mark) fields.mark = state.mark;
    try {
      history.replaceState(null, "", `#${new URLSearchParams(fields)}`);
    } catch {
      // Safari throws when a held key changes the address too often.
    }
  }

  let latestOpening = 0;

  async function openAddress() {
    const fields = new URLSearchParams(location.hash.slice(1));
    const number = (name) => (/^\d+$/.test(fields.get(name)) ? Number(fields.get(name)) : null);
    const seat = (name) => (SEATS.includes(fields.get(name)) ? fields.get(name) : null);
    const opening = ++latestOpening;
    const loading = root.dataset.url ? fetchBoard() : reportBoard(number("match"), number("board"));
    const board = await loading.catch((error) => error);
    if (opening !== latestOpening) return;
    const hasFailed = board instanceof Error;
    parts.problem.hidden = !hasFailed;
    parts.stage.hidden = parts.choices.hidden = hasFailed;
    if (hasFailed) {
      parts.problem.textContent = board.message;
      return;
    }
    const rotation = Math.min(number("rotation") ?? 0, board.rotations.length - 1);
    const frames = framesOf(board.rotations[rotation]);
    const move = Math.min(number("move") ?? 0, frames.at(-1).number);
    const exact = frames.findIndex((frame) => frame.number === move && frame.goulash === number("goulash"));
    const at = exact >= 0 ? exact : frames.findLastIndex((frame) => frame.number === move);
    Object.assign(state, { board, rotation, frames, at, seat: seat("seat"), mark: seat("mark") });
    draw();
  }

  // Loading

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

  for (const control of controls) control.addEventListener("click", () => go(STEPS[control.dataset.step]()));
  parts.slider.addEventListener("input", () => go(Number(parts.slider.value)));
  let isPointing = false;
  parts.boards.addEventListener("change", () => {
    location.hash = parts.boards.value + (state.seat ? `&seat=${state.seat}` : "");
    // Otherwise the arrow keys would go on changing the board.
    if (isPointing) parts.boards.blur();
  });
  parts.boards.addEventListener("pointerdown", () => (isPointing = true));
  parts.boards.addEventListener("blur", () => (isPointing = false));
  document.addEventListener("keydown", onKey);
  window.addEventListener("hashchange", openAddress);
  openAddress();
})();
