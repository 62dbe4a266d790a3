#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>
#include <thread>
#include <vector>

#include <grpcpp/completion_queue.h>

#include "ballast/core/pinned.hpp"

namespace ballast::detail {

/// The threads of a client's completion queue. gRPC's callback API would need none, but as late as 1.51 its
/// threads sleep for 100 ms after each idle second, and it cannot say when a channel has connected.
class Poller : Pinned {
 public:
  /// A share in the queue, which takes operations for as long as there is one.
  using Queue = std::shared_ptr<grpc::CompletionQueue>;
  using Task = std::move_only_function<void()>;
  using Sequel = std::move_only_function<void(bool ok)>;

  explicit Poller(std::size_t threads);
  /// Fires `closing`, and waits for the shares to be given up, unless it runs on one of the threads.
  ~Poller();

  /// The tag for an operation of the queue, at whose end `sequel` runs.
  [[nodiscard]] static void* tag(Sequel sequel) { return new Sequel{std::move(sequel)}; }
  /// Has `task` run soon. It runs nothing itself, so it is safe under any lock.
  static void post(const Queue& queue, Task task);

  [[nodiscard]] Queue queue() const { return shares_.lock(); }
  [[nodiscard]] std::stop_token closing() const { return closing_.get_token(); }
  [[nodiscard]] bool runs_this_thread() const;

 private:
  std::stop_source closing_;
  std::weak_ptr<grpc::CompletionQueue> shares_;
  std::vector<std::jthread> threads_;
  Queue own_share_;  // last, because the threads cannot end before it has gone
};

}  // namespace ballast::detail
