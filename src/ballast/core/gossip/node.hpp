#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ballast/core/gossip/docket.hpp"
#include "ballast/core/gossip/freshness.hpp"
#include "ballast/core/gossip/lookout.hpp"
#include "ballast/core/gossip/rumours.hpp"

namespace ballast::gossip {

struct Datagram {
  /// A member's name, or a seed.
  std::string to;
  std::string bytes;
};

struct Counts {
  std::uint64_t sent = 0;
  std::uint64_t sent_bytes = 0;
  std::uint64_t suspicions = 0;
  std::uint64_t convictions = 0;
  /// By `Drop`.
  std::array<std::uint64_t, drop_names.size()> dropped{};
};

/// One member of a group that gossips. Not thread-safe.
///
/// Its driver passes each datagram to `receive`, and calls `advance` at `next_wake()`. After any call it
/// sends what `take_datagrams()` gives, and may look whether `roster().version()` has risen.
class Node {
 public:
  /// `seed` must be new at each start, and `seal` must outlive the node. Throws `std::invalid_argument` for a
  /// name or an offer that is too long, or a setting that is not above zero.
  Node(std::string name, Offer offer, const Settings& settings, const Seal& seal, std::uint64_t seed,
       Instant now);

  /// The addresses of some members. They are tried for ever, which is what heals a partition.
  void set_seeds(std::vector<std::string> seeds) { seeds_ = std::move(seeds); }
  /// Goes on from what an earlier process knew.
  void adopt(std::span<const Member> members, Instant now);
  /// Throws as the constructor does.
  void offer(Offer offer, Instant now);
  /// Tells a few members, who tell the rest. The process may end once that is sent.
  void leave(Instant now);

  void receive(std::string_view datagram, Instant now);
  void advance(Instant now);
  [[nodiscard]] Instant next_wake() const { return next_round_; }
  [[nodiscard]] std::vector<Datagram> take_datagrams() { return std::exchange(outbox_, {}); }

  [[nodiscard]] const Member& self() const { return self_; }
  [[nodiscard]] const Roster& roster() const { return roster_; }
  /// Nothing for a member that is watched only by others.
  [[nodiscard]] std::optional<double> phi(std::string_view name, Instant now) const {
    return lookout_.phi(id_of(name), now);
  }
  /// Whether it has ever known all that another member did.
  [[nodiscard]] bool has_joined() const { return has_joined_; }
  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  /// Only news is passed on. What is found in another's roster is known to most already.
  enum class Source : std::uint8_t { news, roster };

  /// A promise to tell `asker` whether `subject` can be reached.
  struct Favour {
    std::string asker;
    std::string subject;
    int rounds = 0;
  };

  // In rounds.cpp
  void keep_watch(Instant now);
  void hear_cases(Instant now);
  void do_favours(Instant now);
  void spread_rumours(Instant now);
  void seek_the_absent(Instant now);
  /// About the rounds in which a rumour reaches everyone.
  [[nodiscard]] std::size_t rounds_to_spread() const;

  // In talk.cpp
  void send(Id member, const Errand& errand, Instant now);
  void send(const std::string& address, const Errand& errand, Instant now);
  [[nodiscard]] Message begin(const Errand& errand, Stamp echo) const;
  void post(const std::string& address, Message message, Instant now);
  void greet_back(const Message& message, Instant now);
  void answer(const Message& message, Instant now);
  void take_favour(const Message& ask, Instant now);
  void send_pages(const Message& compare, Instant now);
  void count(Drop drop) { ++counts_.dropped.at(std::to_underlying(drop)); }

  // In node.cpp
  void learn(const Member& news, Source source, Instant now);
  void suspect(Member member, Source source, Instant now);
  void record(const Member& member, Source source, Instant now);
  void outbid(std::uint32_t incarnation, Instant now);

  Settings settings_;
  const Seal* seal_;
  Random random_;
  Member self_;
  Id id_;
  Roster roster_;
  Freshness freshness_;
  Lookout lookout_;
  Docket docket_;
  Rumours rumours_;
  std::vector<Favour> favours_;
  std::vector<std::string> seeds_;
  std::deque<std::string> lost_;  // the last that were convicted, which are sought as seeds are
  std::vector<Datagram> outbox_;
  Counts counts_;
  Instant next_round_;
  std::uint64_t rounds_ = 0;
  // What is left of this round's allowances.
  bool may_compare_ = false;
  int pages_left_ = 0;
  bool has_joined_ = false;
};

}  // namespace ballast::gossip
