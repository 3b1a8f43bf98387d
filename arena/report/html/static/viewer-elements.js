// Cards and buttons. Strings always become text nodes, so nothing that a bot wrote is ever read as HTML.
"use strict";

const SEATS = ["N", "E", "S", "W"];
const SEAT_NAMES = { N: "North", E: "East", S: "South", W: "West" };
const SUIT_NAMES = { S: "spades", H: "hearts", D: "diamonds", C: "clubs" };
// The variation selector keeps phones from drawing the suits as emoji.
const PIPS = { S: "♠\ufe0e", H: "♥\ufe0e", D: "♦\ufe0e", C: "♣\ufe0e" };
const SUIT_ORDER = "SHCD";

function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  const names = [classes].flat(2).filter(Boolean).join(" ");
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
