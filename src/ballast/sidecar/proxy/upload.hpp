#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ballast/config/model.hpp"
#include "ballast/http/stream.hpp"

namespace ballast::sidecar {

/// The body of a request on its way through. It is read only as fast as an endpoint takes it, and kept,
/// up to the replay limit, for later attempts.
class Upload {
 public:
  /// How far one attempt has got.
  struct Cursor {
    std::uint64_t sent = 0;
    bool done = false;
  };

  enum class Status : std::uint8_t {
    done,
    blocked,   ///< The endpoint takes no more for now.
    starved,   ///< The caller has sent no more yet.
    too_slow,  ///< The caller has been starving it for too long.
    broken,
    left_behind,  ///< Another attempt has read on past what can be kept for this one.
  };

  Upload(http::ServerStream& caller, const config::Rules& rules)
      : caller_{caller}, rules_{rules}, limit_{rules.replay_limit}, ended_{!caller.request().has_body} {}

  /// Sends all that can be sent now.
  Status pump(http::ClientStream& endpoint, Cursor& cursor, Instant now);

  /// In place of the replay limit, from now on.
  void keep_up_to(std::size_t limit) { limit_ = limit; }

  /// What the caller sends after a WebSocket handshake is a body that no other attempt will need.
  void reopen(Cursor& cursor) {
    ended_ = cursor.done = false;
    limit_ = 0;
  }

  /// Tells a caller who holds its body back to send it.
  void invite();

  /// Reads on with no endpoint to send to. It is `blocked` once the body is too large to keep.
  Status gather(Instant now);

  /// Nothing unless all of it has come and is kept, and it has no trailers.
  [[nodiscard]] std::optional<std::string_view> whole() const {
    if (!ended_ || !can_replay() || !trailers_.empty()) return std::nullopt;
    return kept_;
  }

  /// What is kept, which is all of it once `gather` is done.
  [[nodiscard]] const std::string& kept() const { return kept_; }
  [[nodiscard]] std::string take_kept() { return std::move(kept_); }
  [[nodiscard]] const auto& trailers() const { return trailers_; }

  /// The attempt that was waiting for the caller has ended.
  void stop_waiting(Instant now);

  /// When to pump again, if it is starved.
  [[nodiscard]] Instant next_wake() const { return starved_since_ == never ? never : wake_while_starved(); }

  /// Another attempt could send the same bytes as those before it.
  [[nodiscard]] bool can_replay() const { return kept_.size() == received_; }
  /// That will still be so at its end.
  [[nodiscard]] bool can_replay_whole() const {
    return ended_ ? can_replay() : caller_.request().length.value_or(UINT64_MAX) <= limit_;
  }

  [[nodiscard]] std::uint64_t received() const { return received_; }

 private:
  std::expected<std::string_view, Status> receive(Instant now);
  void keep(std::string_view data);
  Status wait_for_caller(Instant now);
  void finish(http::ClientStream& endpoint) const;
  [[nodiscard]] Instant patience_ends() const;
  [[nodiscard]] Instant wake_while_starved() const;

  http::ServerStream& caller_;
  const config::Rules& rules_;
  std::size_t limit_;
  std::string kept_;
  std::vector<std::pair<std::string, std::string>> trailers_;
  std::uint64_t received_ = 0;
  Instant starved_since_ = never;
  Duration waited_{};
  bool ended_;
};

}  // namespace ballast::sidecar
