// Cards, tricks and parameters. Values are the protocol's own names, such as "CARD_SA", "SUIT_SPADES" and "SEAT_NORTH".

export const [JACK, QUEEN, KING, ACE] = [11, 12, 13, 14];
export const SUITS = ["SUIT_SPADES", "SUIT_HEARTS", "SUIT_DIAMONDS", "SUIT_CLUBS"];

const SUIT_LETTERS = "SHDC";
const RANK_LETTERS = "23456789TJQKA";

export const PACK = [...SUIT_LETTERS].flatMap((suit) => [...RANK_LETTERS].map((rank) => `CARD_${suit}${rank}`));

export const suitOf = (card) => SUITS[SUIT_LETTERS.indexOf(card.at(-2))];
export const rankOf = (card) => RANK_LETTERS.indexOf(card.at(-1)) + 2;

/** Whether a card takes over a trick that `best` is winning. */
export function beats(card, best, trump) {
  return suitOf(card) === suitOf(best) ? rankOf(card) > rankOf(best) : suitOf(card) === trump;
}

export function winningCard(trick, trump) {
  return trick.reduce((best, card) => (beats(card, best, trump) ? card : best));
}

/** Ties go in the order S, H, D, C. Undefined if there are no cards. */
export function lowestCard(cards) {
  const order = (card) => rankOf(card) * 4 + SUITS.indexOf(suitOf(card));
  return cards.reduce((lowest, card) => (order(card) < order(lowest) ? card : lowest), cards[0]);
}

/** The cards of the trick in progress, the lead first. */
export function trickOf({ played }) {
  return played.slice(played.length - (played.length % 4));
}

export const isMisere = (contract) => contract === "CONTRACT_MISERE" || contract === "CONTRACT_OPEN_MISERE";

/** Whether another seat is on this seat's side, bidding or defending. */
export function isPartner({ seat, bidders }, other) {
  return bidders.length > 0 && other !== seat && bidders.includes(other) === bidders.includes(seat);
}

/** From a turn or the HelloRequest, or `fallback` if the parameter is not set. Throws if it is not a number. */
export function numberParameter({ parameters }, name, fallback) {
  if (!Object.hasOwn(parameters, name)) return fallback;
  const text = parameters[name];
  // Number() would take blank text for zero.
  if (text.trim() && Number.isFinite(Number(text))) return Number(text);
  throw new TypeError(`the parameter "${name}" should be a number, not "${text}"`);
}
