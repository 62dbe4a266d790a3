#include "ballast/grpc/poller.hpp"

#include <grpcpp/alarm.h>

namespace ballast::detail {
namespace {

/// The queue that this thread serves, if any.
thread_local const grpc::CompletionQueue* served_queue = nullptr;

void serve(const std::shared_ptr<grpc::CompletionQueue>& queue) {
  served_queue = queue.get();
  void* tag = nullptr;
  bool ok = false;
  while (queue->Next(&tag, &ok)) (*std::unique_ptr<Poller::Sequel>{static_cast<Poller::Sequel*>(tag)})(ok);
}

}  // namespace

Poller::Poller(std::size_t threads) {
  const auto queue = std::make_shared<grpc::CompletionQueue>();
  shares_ = own_share_ = Queue{queue.get(), [queue](grpc::CompletionQueue* /*same*/) { queue->Shutdown(); }};
  while (threads_.size() < threads) threads_.emplace_back(serve, queue);
}

Poller::~Poller() {
  closing_.request_stop();
  const bool waits = !runs_this_thread();
  own_share_.reset();
  for (std::jthread& thread : threads_) waits ? thread.join() : thread.detach();
}

void Poller::post(const Queue& queue, Task task) {
  // An alarm that is destroyed early still gives its tag, so none is kept.
  grpc::Alarm{}.Set(queue.get(), gpr_inf_past(GPR_CLOCK_MONOTONIC),
                    tag([run = std::move(task)](bool /*ok*/) mutable { run(); }));
}

bool Poller::runs_this_thread() const { return served_queue != nullptr && served_queue == queue().get(); }

}  // namespace ballast::detail
