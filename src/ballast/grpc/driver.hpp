#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include <grpcpp/client_context.h>
#include <grpcpp/support/status.h>

#include "ballast/grpc/channels.hpp"
#include "ballast/grpc/message.hpp"
#include "ballast/grpc/poller.hpp"
#include "ballast/library/client/driver.hpp"

namespace ballast::detail {

/// One attempt, but for its messages.
struct Rpc : Pinned {
  virtual ~Rpc() = default;

  [[nodiscard]] bool is_wanted() const { return !flight->attempt.stop_token().stop_requested(); }

  std::shared_ptr<Flight> flight;
  grpc::ClientContext context;
  grpc::Status status;
  bool has_started = false;
};

/// Has the driver take a step on the poller. It is a base of the driver, so that it outlives the Call.
struct Nudger : Waker {
  void wake() noexcept override { nudge(); }

  std::function<void()> nudge;
};

/// Drives one Call under a lock, on whichever thread has news for it. It keeps itself alive until it answers.
class GrpcDriver : Nudger, public std::enable_shared_from_this<GrpcDriver>, protected ClientDriver {
 public:
  void begin();

 protected:
  GrpcDriver(std::shared_ptr<const Channels> channels, const Poller& poller, const Terms& terms,
             bool can_fall_back, HeaderList metadata);
  ~GrpcDriver() = default;

  [[nodiscard]] const Poller::Queue& queue() const { return queue_; }

  [[nodiscard]] virtual std::shared_ptr<Rpc> make_rpc() = 0;
  /// Starts it, so that the queue gives `tag` at its end.
  virtual void send(Rpc& rpc, void* tag) = 0;
  /// Must `land` it, with its response if there is no cause.
  virtual void receive(Rpc& rpc, Cause cause, const Reading& reading) = 0;
  /// Comes once, with no lock held.
  virtual void answer() = 0;

 private:
  using OnStop = std::optional<std::stop_callback<std::function<void()>>>;

  void launch(std::size_t slot, const std::shared_ptr<Flight>& flight) override;
  void interrupt(std::size_t slot) override;

  /// Handles `news` under the lock, and then does all that the Call asks for.
  void step(const std::function<void()>& news = {});

  void connect(const std::shared_ptr<Rpc>& rpc);
  void start(const std::shared_ptr<Rpc>& rpc);
  void give_up(const std::shared_ptr<Rpc>& rpc, Cause cause, const Outcome& outcome);
  void finish(Rpc& rpc, bool is_readable);

  const std::shared_ptr<const Channels> channels_;
  const Poller::Queue queue_;
  const std::stop_token closing_;
  std::mutex mutex_;
  std::shared_ptr<GrpcDriver> self_;
  std::array<std::weak_ptr<Rpc>, Call::slots> rpcs_;
  std::unique_ptr<Alarm> alarm_;
  OnStop on_stop_;
  OnStop on_closing_;
};

}  // namespace ballast::detail
