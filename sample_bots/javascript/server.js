// The plumbing: a gRPC server that hands each turn of a batch to strategy.js.

import { createHash } from "node:crypto";
import { inspect } from "node:util";

import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

import * as strategy from "./strategy.js";

const PROTO = `${process.env.ARENA_PROTO || "proto"}/arena/v1/bot.proto`;
const definitions = protoLoader.loadSync(PROTO, { enums: String, longs: String, defaults: true });

let rules, parameters;

/** Like Math.random, which cannot be seeded. */
function seededRandom(seed) {
  let [blocks, bytes] = [0, Buffer.alloc(0)];
  return () => {
    if (bytes.length === 0) bytes = createHash("shake128", { outputLength: 1024 }).update(`${seed} ${blocks++}`).digest();
    const value = bytes.readUInt32LE() / 2 ** 32;
    bytes = bytes.subarray(4);
    return value;
  };
}

/** Cut short, so that a whole batch of errors still fits in a reply. */
function logged(error) {
  console.error(error);
  return cut(inspect(error), 1000);
}

/** Through UTF-8, since half of a surrogate pair would spoil the whole reply. */
function cut(text, length) {
  return Buffer.from(String(text).slice(0, length)).toString();
}

async function hello(request) {
  ({ rules, parameters } = request);
  await strategy.start?.(request);
  return { protocolVersion: 1, wantsReports: "finished" in strategy };
}

function decider(method, field, kind) {
  const names = new Set(definitions[`arena.v1.${kind}`].type.value.map(({ name }) => name));
  const answer = (turn, move) => {
    if (!names.has(move)) throw new TypeError(`${method}() returned ${inspect(move)}, which is not a ${kind}`);
    return turn.note === undefined ? { [field]: move } : { [field]: move, note: cut(turn.note, 200) };
  };
  return async ({ turns, clock }) => {
    const secondsLeft = clock.secondsLeft / turns.length;
    const prepared = (turn) => Object.assign(turn, { rules, parameters, secondsLeft, random: seededRandom(turn.seed) });
    const batch = strategy[`${method}Batch`];
    try {
      const moves = await batch?.(turns.map(prepared));
      if (batch) return { answers: turns.map((turn, index) => answer(turn, moves[index])) };
    } catch (error) {
      // Asked one at a time, only the bad turns fail.
      logged(error);
    }
    const answers = [];
    for (const turn of turns.map(prepared)) {
      try {
        answers.push(answer(turn, batch ? (await batch([turn]))[0] : await strategy[method](turn)));
      } catch (error) {
        answers.push({ error: logged(error) });
      }
    }
    return { answers };
  };
}

async function report({ deals }) {
  const errors = [];
  for (const deal of deals) {
    try {
      await strategy.finished(deal);
    } catch (error) {
      errors.push(logged(error));
    }
  }
  return { error: errors[0] };
}

// A rejection is left unhandled on purpose: a failed start() then ends the process, with its stack.
const unary = (handle) => (call, reply) => handle(call.request).then((response) => reply(null, response));

const address = process.env.ARENA_ADDRESS;
if (!address) {
  console.error("A bot is started by the referee, which sets ARENA_ADDRESS. Try: arena match .");
  process.exit(1);
}
const server = new grpc.Server();
server.addService(definitions["arena.v1.BotService"], {
  hello: unary(hello),
  bid: unary(decider("bid", "call", "Call")),
  chooseTrump: unary(decider("chooseTrump", "trump", "Suit")),
  play: unary(decider("play", "card", "Card")),
  report: unary(report),
});
server.bindAsync(address, grpc.ServerCredentials.createInsecure(), (error) => {
  if (error) throw error;
});
