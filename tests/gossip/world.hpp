#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ballast/core/gossip/node.hpp"

// A group of members and the network between them, in virtual time. The tests and the benchmark share it.

namespace ballast::gossip {

using namespace std::chrono_literals;

/// A build that is not optimised is there for its sanitizers, which need each path and not each repetition.
template <class T>
constexpr T if_optimised([[maybe_unused]] T full, [[maybe_unused]] T brief) {
#ifdef __OPTIMIZE__
  return full;
#else
  return brief;
#endif
}

/// It tells keys and damage apart, and would not stop an attacker.
class ToySeal final : public Seal {
 public:
  explicit ToySeal(std::uint64_t key) : key_{key} {}

  [[nodiscard]] Tag tag_for(std::string_view bytes) const override {
    return std::bit_cast<Tag>(std::array<std::uint64_t, 2>{std::hash<std::string_view>{}(bytes), key_});
  }
  [[nodiscard]] bool accepts(std::string_view bytes, const Tag& tag) const override {
    return tag == tag_for(bytes);
  }

 private:
  std::uint64_t key_;
};

class World {
 public:
  /// They know nobody, and all have the first as their seed.
  explicit World(std::size_t size, std::uint64_t seed = 1, const Settings& chosen = {})
      : settings{chosen}, random_{seed} {
    for (std::size_t member = 0; member < size; ++member) boot(member);
  }

  static std::string name_of(std::size_t member) {
    return "10.0." + std::to_string(member / 250) + "." + std::to_string(member % 250) + ":7946";
  }
  static Offer offer_of(std::size_t member) {
    const std::string name = name_of(member);
    return {.service = "inventory",
            .endpoint = name.substr(0, name.size() - 4) + "8080",
            .zone = "a",
            .ready = true};
  }

  /// Spares a large group the time that it takes to meet.
  void introduce_all() {
    std::vector<Member> all;
    all.reserve(size());
    for (const Host& host : hosts_) all.push_back(host.node->self());
    for (Host& host : hosts_) host.node->adopt(all, now);
  }

  /// Its rounds start at a moment of their own.
  void boot(std::size_t member) {
    if (member >= hosts_.size()) hosts_.resize(member + 1);
    Host& host = hosts_[member];
    host.node.emplace(name_of(member), offer_of(member), settings, seal, random_.bits(), now);
    host.node->set_seeds({name_of(0)});
    host.asleep_until = after(now, random_.within(0s, settings.interval));
    places_[name_of(member)] = member;
  }
  void kill(std::size_t member) { hosts_[member].node.reset(); }
  /// What arrives meanwhile waits for it, as in a socket.
  void pause(std::size_t member, Duration span) { hosts_[member].asleep_until = after(now, span); }
  /// Sends what the member has to send.
  void flush(std::size_t from) {
    for (Datagram& datagram : node(from).take_datagrams()) {
      largest = std::max(largest, datagram.bytes.size());
      const auto to = places_.find(datagram.to);
      if (to == places_.end() || random_.fraction() < loss || (is_cut && is_cut(from, to->second))) continue;
      if (tap) tap(to->second, datagram.bytes);
      if (hosts_[to->second].node) hosts_[to->second].inbox.emplace_back(now, std::move(datagram.bytes));
    }
  }

  [[nodiscard]] std::size_t size() const { return hosts_.size(); }
  [[nodiscard]] Node& node(std::size_t member) { return *hosts_[member].node; }

  /// A datagram takes one step, which is a twentieth of a round.
  void run(Duration span) {
    for (const Instant end = after(now, span); now < end;) {
      now += settings.interval / 20;
      for (std::size_t member = 0; member < size(); ++member) step(member);
    }
  }
  /// Nothing if it does not come true within `most`.
  std::optional<int> rounds_until(const std::function<bool()>& condition, int most = 1000) {
    for (int rounds = 0; rounds <= most; ++rounds, run(settings.interval)) {
      if (condition()) return rounds;
    }
    return std::nullopt;
  }

  /// How many of the running members, itself apart, would call this one.
  [[nodiscard]] std::size_t callers_of(std::size_t member) const {
    const Id id = id_of(name_of(member));
    return sum([id](const Node& node) {
      const Member* known = node.roster().find(id);
      return known != nullptr && known->serves() && known->name != node.self().name;
    });
  }
  [[nodiscard]] std::size_t running() const {
    return sum([](const Node& /*node*/) { return 1U; });
  }
  /// Whether all that run know each other as they are, and nobody else.
  [[nodiscard]] bool agrees() const {
    Roster truth{size()};
    for (const Host& host : hosts_) {
      if (host.node) truth.put(host.node->self(), now);
    }
    return running() == sum([&](const Node& node) {
             return node.roster().digest() == truth.digest() && node.roster().alive() == truth.alive();
           });
  }
  [[nodiscard]] std::uint64_t total(std::uint64_t Counts::* count) const {
    return sum([count](const Node& node) { return node.counts().*count; });
  }

  const Settings settings;
  const ToySeal seal{1};
  Instant now{1000h};
  double loss = 0;
  std::function<bool(std::size_t from, std::size_t to)> is_cut;
  std::function<void(std::size_t to, const std::string& bytes)> tap;
  std::size_t largest = 0;

 private:
  struct Host {
    std::optional<Node> node;
    Instant asleep_until;
    std::deque<std::pair<Instant, std::string>> inbox;
  };

  /// The timer goes first, which is the harder order after a pause.
  void step(std::size_t member) {
    auto& [node, asleep_until, inbox] = hosts_[member];
    if (!node || now < asleep_until) return;
    node->advance(now);
    for (; !inbox.empty() && inbox.front().first < now; inbox.pop_front())
      node->receive(inbox.front().second, now);
    flush(member);
  }

  [[nodiscard]] std::uint64_t sum(const std::function<std::uint64_t(const Node&)>& of) const {
    std::uint64_t all = 0;
    for (const Host& host : hosts_) all += host.node ? of(*host.node) : 0;
    return all;
  }

  Random random_;
  std::deque<Host> hosts_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace ballast::gossip
