#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <vector>

#include "ballast/demo/figures.hpp"
#include "ballast/http/fetch.hpp"

namespace ballast::demo {

/// A plain HTTP client: it keeps connections alive, takes its ports in turn, gives up after
/// `caller_timeout`, and never retries.
class Caller : Pinned {
 public:
  Caller(net::Loop& loop, std::span<const std::uint16_t> ports);

  /// Starts a call. Its latency counts from `due`, so that a late start hides no waiting.
  void call(Instant due);

  [[nodiscard]] bool is_idle() const { return in_flight_.empty(); }
  [[nodiscard]] const std::vector<Figures::Call>& ended() const { return ended_; }

 private:
  net::Loop& loop_;
  std::deque<http::Pool> pools_;
  std::map<std::size_t, http::Fetch> in_flight_;
  std::size_t started_ = 0;
  std::vector<Figures::Call> ended_;
};

}  // namespace ballast::demo
