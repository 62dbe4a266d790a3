#include "ballast/net/loop.hpp"

#include <utility>

namespace ballast::net {

Loop::Loop() {
  check(uv_loop_init(&loop_), "starting an event loop");
  read_clock();
  before_waiting_ = make_handle(uv_prepare_init, &loop_, this);
  // What has arrived is handled before any timer can give up on it.
  after_waiting_ = make_handle(uv_check_init, &loop_, this);
  uv_check_start(after_waiting_.get(),
                 [](uv_check_t* handle) { static_cast<Loop*>(handle->data)->handle_news(); });
  nudge_ = make_handle(uv_async_init, &loop_, this,
                       [](uv_async_t* handle) { static_cast<Loop*>(handle->data)->answer_other_threads(); });
}

Loop::~Loop() {
  before_waiting_.reset();
  after_waiting_.reset();
  nudge_.reset();
  while (uv_run(&loop_, UV_RUN_DEFAULT) != 0) {
  }  // frees the closed handles, even after a stop
  uv_loop_close(&loop_);
}

void Loop::run() {
  courier_.open(uv_backend_fd(&loop_)) ? run_in_ring() : run_in_libuv();
  courier_.run(sends_);
  stopping_ = false;
}

/// libuv is entered only when it has something to do, so a busy turn costs one system call.
void Loop::run_in_ring() {
  while (!stopping_) {
    uv_update_time(&loop_);
    const int timeout = uv_backend_timeout(&loop_);
    if (sends_.size() > 0) {
      courier_.run(sends_);
    } else {
      courier_.wait(news_.size() > 0 ? 0 : timeout);
      uv_update_time(&loop_);
    }
    if (timeout == 0) courier_.catch_up();  // a timer may be due
    if (courier_.take_other_events() || timeout == 0) uv_run(&loop_, UV_RUN_NOWAIT);
    handle_news();
  }
}

void Loop::run_in_libuv() {
  uv_prepare_start(before_waiting_.get(), [](uv_prepare_t* handle) {
    auto& self = *static_cast<Loop*>(handle->data);
    while (self.news_.size() + self.sends_.size() > 0) self.run_batches();
  });
  uv_run(&loop_, UV_RUN_DEFAULT);
}

void Loop::stop() {
  stopping_ = true;
  uv_stop(&loop_);
}

void Loop::post(std::move_only_function<void()> task) {
  const std::scoped_lock lock{mutex_};
  tasks_.push_back(std::move(task));
  uv_async_send(nudge_.get());
}

void Loop::handle_news() {
  if (news_.size() == 0) return;  // whoever reads also has news
  courier_.run(reads_);
  read_clock();
  news_.run([](Watcher& watcher) { watcher.wake(); });
}

void Loop::run_batches() {
  handle_news();
  courier_.run(sends_);
}

void Loop::answer_other_threads() {
  std::unique_lock lock{mutex_};
  auto tasks = std::exchange(tasks_, {});
  std::size_t rung = bells_.size();  // later rings wait for the next turn, so that sockets get theirs
  lock.unlock();

  for (auto& task : tasks) {
    read_clock();
    task();
  }
  // One at a time, because a watcher may destroy other bells.
  for (Bell* bell = nullptr; rung > 0 && (bell = next_bell()) != nullptr; --rung) {
    read_clock();
    bell->watcher_.wake();
  }
}

Bell* Loop::next_bell() {
  const std::scoped_lock lock{mutex_};
  if (bells_.empty()) return nullptr;
  Bell* bell = bells_.front();
  bells_.pop_front();
  return bell;
}

void Bell::ring() {
  const std::scoped_lock lock{loop_.mutex_};
  has_rung_ = true;
  loop_.bells_.push_back(this);
  uv_async_send(loop_.nudge_.get());
}

void Bell::silence() {
  const std::scoped_lock lock{loop_.mutex_};
  std::erase(loop_.bells_, this);
}

}  // namespace ballast::net
