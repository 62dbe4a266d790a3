#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ballast/http/pool.hpp"

namespace ballast::http {

/// One request and its whole reply, for tools that ask small questions. It never sends a request twice.
/// Destroying it cancels the request.
class Fetch final : net::Watcher, Pinned {
 public:
  /// Names and values.
  using Lines = std::vector<std::pair<std::string, std::string>>;

  struct Request {
    std::string method = "GET";
    std::string target = "/";
    /// They must be valid in a head.
    Lines fields{};
    std::string body{};
    /// From connecting to the reply's last byte.
    Duration timeout = std::chrono::seconds{5};
    std::size_t largest_body = std::size_t{64} << 20U;
    /// A reply with a larger body is given as far as it has come, and is no error.
    bool cuts_body_short = false;
    bool accepts_trailers = false;
  };

  struct Reply {
    HeadPtr head;
    std::string body;
    Lines trailers;
  };

  enum class Error : std::uint8_t { unreachable, out_of_resources, lost, malformed, too_large, timeout };

  using Result = std::expected<Reply, Error>;

  /// Runs once, from the loop and never from the constructor. It may destroy the fetch.
  using OnDone = std::move_only_function<void(Result)>;

  /// `pool` must outlive it.
  Fetch(net::Loop& loop, Pool& pool, Request request, OnDone on_done);

  /// After an error, its cause if more is known of that.
  [[nodiscard]] const net::Failure& failure() const { return failure_; }

 private:
  void wake() override;
  void send();
  [[nodiscard]] std::optional<Result> advance();
  [[nodiscard]] std::optional<Result> read_body();

  net::Loop& loop_;
  Request request_;
  OnDone on_done_;
  Instant deadline_;
  net::Timer timer_;
  ClientStreamPtr stream_;
  bool sent_ = false;
  Reply reply_;
  net::Failure failure_;
};

/// Such as "no reply came in time".
[[nodiscard]] std::string_view describe(Fetch::Error error);

}  // namespace ballast::http
