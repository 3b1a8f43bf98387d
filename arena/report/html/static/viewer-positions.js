// The viewer's state. It shows what arena/report/html/replays.py has worked out, and knows no rule of the game.
"use strict";

const SIDES = ["bottom", "left", "top", "right"];

// `at` indexes the rotation's frames. `seat` is the one whose view is shown, and `mark` one that a link points out.
// `person` is the reader's own seat, in a deal that they played.
const state = { board: null, rotation: 0, frames: [], at: 0, seat: null, mark: null, person: null };

/** Lists the positions of a rotation. Each is a deal or goulash, and how many of its moves are made. */
function framesOf(rotation) {
  let first = 0;
  return rotation.deals.flatMap((deal, goulash) => {
    const start = first;
    const moves = deal.moves.split(" ").filter(Boolean).map((text, index) => ({
      index,
      text: text.replaceAll("_", " "),
      seat: deal.movers[index],
      kind: index < deal.calls ? "call" : index < deal.playFrom ? "trump" : "card",
      trick: Math.floor((index - deal.playFrom) / SEATS.length),
      advice: rotation.advice?.[start + index],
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
// A coach's move would show a card of the hand that it was chosen from.
const adviceOn = (move) => (move && isSeen(move.seat) ? move.advice : undefined);
const cardsPlayed = (frame) => frame.moves.slice(frame.deal.playFrom, frame.made);
const takers = (frame) => [...frame.deal.winners].slice(0, Math.floor(cardsPlayed(frame).length / SEATS.length));
const isOver = (frame) => frame.made === frame.moves.length;
const isPause = ({ made, deal }) => !made || (made >= deal.playFrom && (made - deal.playFrom) % SEATS.length === 0);
const sideOf = (seat) => SIDES[(SEATS.indexOf(seat) - SEATS.indexOf(state.seat ?? state.person ?? "S") + 4) % 4];
