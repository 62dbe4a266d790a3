#pragma once

#include <memory>
#include <optional>

#include "ballast/durable/queue/delivery.hpp"
#include "ballast/durable/store.hpp"
#include "ballast/sidecar/once/awaited.hpp"
#include "ballast/sidecar/once/errand.hpp"
#include "ballast/sidecar/proxy/proxy.hpp"
#include "ballast/sidecar/queue/sender.hpp"

namespace ballast::sidecar {

/// One attempt to deliver an entry: it takes it from the store, sends it by its route, and stores the
/// outcome. If it is destroyed while sending, the entry is left to the end of this process's presence.
class Delivery : Pinned {
 public:
  enum class Result : std::uint8_t {
    missed,  ///< It was no longer due.
    delivered,
    failed,
    held_back,  ///< Nothing was executed, and others would fare no better for now.
  };

  /// `owner` is woken when it should be advanced.
  Delivery(Proxy& proxy, net::Watcher& owner, const durable::Digest& id);

  /// As a handler's.
  [[nodiscard]] std::optional<Instant> advance(Instant now);

  // Once it has ended:
  [[nodiscard]] Result result() const { return result_; }
  /// The next write to the same target.
  [[nodiscard]] const std::optional<durable::Digest>& successor() const { return successor_; }

 private:
  void begin(Instant now);
  void send(Route& route, Instant now);
  [[nodiscard]] std::optional<Instant> await_reply(Instant now);
  void hold_back(std::string_view reason);
  void settle(durable::Settlement settlement);

  Proxy& proxy_;
  net::Watcher& owner_;
  durable::Store& store_;
  const durable::Digest id_;
  const std::int64_t number_ = durable::random_number();
  durable::Presence::Hold hold_;
  Awaited<std::optional<durable::Parcel>> taking_;
  Awaited<std::optional<durable::Digest>> settling_;

  durable::Parcel parcel_;
  const Route* route_ = nullptr;
  Sender sender_;
  std::optional<Errand> errand_;
  std::unique_ptr<http::Handler> handler_;
  Instant limit_ = never;

  Result result_ = Result::missed;
  std::optional<durable::Digest> successor_;
};

}  // namespace ballast::sidecar
