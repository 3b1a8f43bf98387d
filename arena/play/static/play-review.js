// The review of a finished deal: the replay viewer, with every hand and the coach's advice.
"use strict";

async function openReview() {
  const answer = await waitFor("review");
  if (!answer?.review) return;
  const { board, summary } = answer.review;
  const frames = framesOf(board.rotations[0]);
  const moments = [...frames.keys()].filter((at) => frames[at].moves[frames[at].made]?.advice);
  const momentButton = (at) => {
    const move = frames[at].moves[frames[at].made];
    const label = { call: `Your ${move.text}`, trump: "Your trumps", card: `Trick ${move.trick + 1}: ${cardText(move.text)}` }[move.kind];
    return button(label, `moment ${at}`, () => go(at), "advised");
  };
  ui["review-title"].textContent = `Review of deal ${game.position.number + 1}`;
  ui.summary.textContent = summary + (moments.length ? " It saw only your cards, and can be wrong. It differs at:" : "");
  ui.moments.replaceChildren(...moments.map(momentButton));
  ui.leaving.replaceChildren(button("Back to the table", "back", backToTable), onwardButton());
  ui.stage.hidden = true;
  ui.review.hidden = false;
  showBoard(board, { rotation: 0, frames, at: moments[0] ?? 0, seat: null, mark: game.position.seat });
  ui["review-title"].focus();
}

function closeReview() {
  ui.review.hidden = parts.stage.hidden = true;
  ui.stage.hidden = false;
}

const backToTable = () => showPosition(game.position, Infinity);
