#include "ballast/core/gossip/node.hpp"

// How a node sends and answers. Apart from pages, which have an allowance, no request brings more than one
// reply.

namespace ballast::gossip {
namespace {

constexpr std::size_t tellings_per_round = 3;
constexpr std::size_t most_favours = 16;
constexpr int pages_per_compare = 8;

/// Only these are worth repeating after a greeting.
bool is_request(Kind kind) { return kind == Kind::ping || kind == Kind::gossip || kind == Kind::ask; }

}  // namespace

void Node::send(Id member, const Errand& errand, Instant now) {
  send(roster_.find(member)->name, errand, now);
}

void Node::send(const std::string& address, const Errand& errand, Instant now) {
  const Id id = id_of(address);
  const std::optional<Stamp> echo = freshness_.echo_for(id, now);
  if (!echo) {
    Message hello = begin({.kind = Kind::hello, .subject = errand.subject}, {});
    hello.intent = errand.kind;
    return post(address, std::move(hello), now);
  }
  Message message = begin(errand, *echo);
  // It can answer only a charge that it knows of.
  if (const Member* held = roster_.find(id); held != nullptr && held->state != State::alive)
    message.news.push_back(*held);
  if (errand.kind == Kind::compare)
    message.digests.assign(roster_.digests().begin(), roster_.digests().end());
  if (errand.kind == Kind::gossip || errand.kind == Kind::answer) {
    message.digests = {roster_.digest()};
    rumours_.tell(message, roster_, tellings_per_round * rounds_to_spread());
  }
  post(address, std::move(message), now);
}

Message Node::begin(const Errand& errand, Stamp echo) const {
  return {.errand = errand, .sender = self_, .echo = echo};
}

void Node::post(const std::string& address, Message message, Instant now) {
  message.time = freshness_.next_time(now);
  outbox_.push_back({.to = address, .bytes = seal_message(message, *seal_)});
  ++counts_.sent;
  counts_.sent_bytes += outbox_.back().bytes.size();
}

void Node::receive(std::string_view datagram, Instant now) {
  const std::expected<Message, Drop> message = open_message(datagram, *seal_);
  if (!message) return count(message.error());
  const Kind kind = message->errand.kind;
  if (message->sender.name == self_.name) {
    // A seed may be this member by another address.
    if (kind != Kind::hello || message->sender.boot != self_.boot) count(Drop::replayed);
    return;
  }
  if (const std::optional<Drop> drop = freshness_.objection(*message, now)) {
    if (kind != Kind::hello || drop != Drop::stale) count(*drop);
    if (drop == Drop::stale && kind != Kind::welcome) greet_back(*message, now);
    return;
  }
  learn(message->sender, Source::news, now);
  for (const Member& news : message->news)
    learn(news, kind == Kind::page ? Source::roster : Source::news, now);
  answer(*message, now);
}

/// It goes to the name under the seal, so a replay cannot aim it at anyone else.
void Node::greet_back(const Message& message, Instant now) {
  Message welcome = begin({.kind = Kind::welcome, .subject = message.errand.subject},
                          {.boot = message.sender.boot, .time = message.time});
  welcome.intent = message.errand.kind == Kind::hello ? message.intent : message.errand.kind;
  post(message.sender.name, std::move(welcome), now);
}

void Node::answer(const Message& message, Instant now) {
  const std::string& sender = message.sender.name;
  const std::string& subject = message.errand.subject;
  switch (message.errand.kind) {
    case Kind::hello: break;
    case Kind::welcome:
      if (is_request(message.intent)) send(sender, {.kind = message.intent, .subject = subject}, now);
      break;
    case Kind::ping: send(sender, {.kind = Kind::ack}, now); break;
    case Kind::ack:
      lookout_.heard(id_of(sender), now);
      for (const Favour& favour : favours_) {
        if (favour.subject == sender) send(favour.asker, {.kind = Kind::vouch, .subject = sender}, now);
      }
      std::erase_if(favours_, [&](const Favour& favour) { return favour.subject == sender; });
      break;
    case Kind::gossip: send(sender, {.kind = Kind::answer}, now); break;
    case Kind::answer:
      if (message.digests == std::vector{roster_.digest()}) {
        has_joined_ = true;
      } else if (std::exchange(may_compare_, false)) {
        send(sender, {.kind = Kind::compare}, now);
      }
      break;
    case Kind::compare: send_pages(message, now); break;
    case Kind::page: break;
    case Kind::ask: take_favour(message, now); break;
    case Kind::vouch: lookout_.vouched_for(id_of(subject)); break;
    case Kind::deny: lookout_.denied(id_of(subject), id_of(sender)); break;
  }
}

void Node::take_favour(const Message& ask, Instant now) {
  const auto is_same = [&](const Favour& favour) {
    return favour.asker == ask.sender.name && favour.subject == ask.errand.subject;
  };
  if (ask.errand.subject == self_.name || favours_.size() >= most_favours ||
      std::ranges::any_of(favours_, is_same)) {
    return;
  }
  favours_.push_back({.asker = ask.sender.name, .subject = ask.errand.subject});
  send(ask.errand.subject, {.kind = Kind::ping}, now);
}

/// It starts at a random part, so that repeated comparisons cover a roster that one does not.
void Node::send_pages(const Message& compare, Instant now) {
  if (compare.digests.size() != Roster::parts) return count(Drop::malformed);
  const Message blank = begin({.kind = Kind::page}, {.boot = compare.sender.boot, .time = compare.time});
  const int pages_to_keep = std::max(pages_left_ - pages_per_compare, 0);
  Message page = blank;
  std::size_t size = size_of(blank);
  const auto turn_page = [&] {
    if (page.news.empty() || pages_left_ == pages_to_keep) return;
    post(compare.sender.name, std::exchange(page, blank), now);
    size = size_of(blank);
    --pages_left_;
  };
  const std::size_t first = random_.below(Roster::parts);
  for (std::size_t step = 0; step < Roster::parts && pages_left_ > pages_to_keep; ++step) {
    const std::size_t part = (first + step) % Roster::parts;
    if (compare.digests[part] == roster_.digests()[part]) continue;
    for (Member& member : roster_.part(part)) {
      if (size + size_of(member) > largest_datagram) turn_page();
      size += size_of(member);
      page.news.push_back(std::move(member));
    }
  }
  turn_page();
}

}  // namespace ballast::gossip
