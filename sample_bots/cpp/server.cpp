// Serves the arena's protocol, and puts each turn to strategy.cpp.

#include <grpcpp/grpcpp.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <mutex>
#include <string_view>

#include "arena/v1/bot.grpc.pb.h"
#include "whist.h"

namespace whist {
namespace {

constexpr int PROTOCOL_VERSION = 1;
constexpr int MAX_NOTE = 100;
constexpr int MAX_ERROR = 500;

// The bytes in the first character of `text`, or 0 if that is not UTF-8.
std::size_t character_size(std::string_view text) {
  const unsigned char lead = text.front();
  const std::size_t size = std::countl_one(lead);
  if (size == 0) return 1;
  if (size == 1 || size > 4 || size > text.size()) return 0;
  char32_t code = lead & (0x7F >> size);
  for (const unsigned char next : text.substr(1, size - 1)) {
    if (next >> 6 != 0b10) return 0;
    code = code << 6 | (next & 0x3F);
  }
  constexpr char32_t least[] = {0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least[size - 2] && code <= 0x10FFFF && !is_surrogate ? size : 0;
}

// Keeps a reply within its limit on size, and mends bad UTF-8, for which protobuf would refuse the whole batch.
std::string cut(std::string_view text, int most) {
  std::string kept;
  for (; most > 0 && !text.empty(); --most) {
    const std::size_t size = character_size(text);
    kept += size ? text.substr(0, size) : "?";
    text.remove_prefix(size ? size : 1);
  }
  return kept;
}

// Protobuf gives a repeated enum as plain numbers.
template <typename Item>
std::vector<Item> list_of(const auto& numbers) {
  std::vector<Item> items;
  items.reserve(numbers.size());
  for (const auto number : numbers) items.push_back(static_cast<Item>(number));
  return items;
}

Turn decode(const pb::Turn& message, const pb::Rules& rules, const Parameters& parameters, double seconds_left) {
  std::vector<Cards> thrown_in;
  for (const pb::Hand& hand : message.thrown_in()) thrown_in.push_back(list_of<Card>(hand.cards()));
  return {
      .deal_id = message.deal_id(),
      .seed = message.seed(),
      .seat = message.seat(),
      .dealer = message.dealer(),
      .turned = message.turned(),
      .hand = list_of<Card>(message.hand()),
      .calls = list_of<Call>(message.calls()),
      .callers = list_of<Seat>(message.callers()),
      .contract = message.contract(),
      .bidders = list_of<Seat>(message.bidders()),
      .trump = message.trump(),
      .played = list_of<Card>(message.played()),
      .played_by = list_of<Seat>(message.played_by()),
      .tricks = list_of<int>(message.tricks()),
      .legal_cards = list_of<Card>(message.legal_cards()),
      .legal_calls = list_of<Call>(message.legal_calls()),
      .legal_trumps = list_of<Suit>(message.legal_trumps()),
      .open_hand = list_of<Card>(message.open_hand()),
      .thrown_in = std::move(thrown_in),
      .rules = rules,
      .parameters = parameters,
      .seconds_left = seconds_left,
  };
}

// The text of whatever it throws, which is also logged.
std::string attempt(auto work) {
  std::string error = "exception: not a std::exception";
  try {
    work();
    return "";
  } catch (const std::exception& thrown) {
    error = std::string("exception: ") + thrown.what();
  } catch (...) {
  }
  std::cerr << error << '\n';
  return cut(error, MAX_ERROR);
}

class Service final : public pb::BotService::Service {
 public:
  grpc::Status Hello(grpc::ServerContext*, const pb::HelloRequest* request, pb::HelloResponse* response) override {
    const std::scoped_lock lock(mutex_);
    rules_ = request->rules();
    parameters_ = Parameters(request->parameters().begin(), request->parameters().end());
    if (hooks_.start && !attempt([&] { hooks_.start(*request); }).empty()) std::_Exit(EXIT_FAILURE);
    response->set_wants_reports(bool(hooks_.finished));
    response->set_protocol_version(PROTOCOL_VERSION);
    return grpc::Status::OK;
  }

  grpc::Status Bid(grpc::ServerContext*, const pb::BidRequest* request, pb::BidResponse* response) override {
    return answer_all(*request, *response, bid, hooks_.bid_batch, &pb::BidAnswer::set_call);
  }

  grpc::Status ChooseTrump(grpc::ServerContext*, const pb::ChooseTrumpRequest* request,
                           pb::ChooseTrumpResponse* response) override {
    return answer_all(*request, *response, choose_trump, hooks_.choose_trump_batch, &pb::ChooseTrumpAnswer::set_trump);
  }

  grpc::Status Play(grpc::ServerContext*, const pb::PlayRequest* request, pb::PlayResponse* response) override {
    return answer_all(*request, *response, play, hooks_.play_batch, &pb::PlayAnswer::set_card);
  }

  grpc::Status Report(grpc::ServerContext*, const pb::ReportRequest* request, pb::ReportResponse* response) override {
    const std::scoped_lock lock(mutex_);
    for (const pb::FinishedDeal& deal : request->deals()) {
      const std::string error = attempt([&] { hooks_.finished(deal); });
      if (response->error().empty()) response->set_error(error);
    }
    return grpc::Status::OK;
  }

 private:
  grpc::Status answer_all(const auto& request, auto& response, auto decide, const auto& decide_all, auto set_move) {
    const std::scoped_lock lock(mutex_);
    const int count = request.turns_size();
    const auto ask = [&](int first, int end) {
      std::vector<Turn> turns;
      for (int index = first; index < end; ++index) {
        turns.push_back(decode(request.turns(index), rules_, parameters_, request.clock().seconds_left() / count));
      }
      const auto moves = decide_all ? decide_all(turns) : std::vector{decide(turns.front())};
      for (int index = first; index < end; ++index) {
        (response.mutable_answers(index)->*set_move)(moves.at(index - first));
        response.mutable_answers(index)->set_note(cut(turns[index - first].note, MAX_NOTE));
      }
    };
    for (int index = 0; index < count; ++index) response.add_answers();
    if (decide_all && attempt([&] { ask(0, count); }).empty()) return grpc::Status::OK;
    // Asked one at a time, only the bad turns fail.
    for (int index = 0; index < count; ++index) {
      const std::string error = attempt([&] { ask(index, index + 1); });
      if (!error.empty()) response.mutable_answers(index)->set_error(error);
    }
    return grpc::Status::OK;
  }

  const Hooks hooks_ = hooks();
  // Calls come on any of gRPC's threads, and the strategy should need no locks of its own.
  std::mutex mutex_;
  pb::Rules rules_;
  Parameters parameters_;
};

}  // namespace
}  // namespace whist

int main() {
  // The referee ends a bot by killing it, which would lose what is still in a buffer.
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  const char* address = std::getenv("ARENA_ADDRESS");
  if (!address) {
    std::cerr << "A bot is started by the referee, which sets ARENA_ADDRESS. Try: arena match FOLDER\n";
    return EXIT_FAILURE;
  }
  whist::Service service;
  grpc::ServerBuilder builder;
  // Otherwise an older bot, left running on the same port, would silently take some of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddListeningPort(address, grpc::InsecureServerCredentials()).RegisterService(&service);
  const auto server = builder.BuildAndStart();
  if (!server) {
    std::cerr << "Cannot serve on " << address << '\n';
    return EXIT_FAILURE;
  }
  server->Wait();
}
