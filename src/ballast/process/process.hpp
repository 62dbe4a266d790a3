#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ballast/net/descriptor.hpp"
#include "ballast/net/poll.hpp"
#include "ballast/process/reaper.hpp"
#include "ballast/process/warden_orders.hpp"

namespace ballast::process {

/// Where processes are started. All that it refers to outlives them.
struct Nursery {
  net::Loop& loop;
  Reaper& reaper;
  /// Each is NAME=VALUE.
  std::vector<std::string> environment;
};

/// One run of a command, below a warden that answers for all that the command starts. The warden stops them
/// if this process dies, and kills them if this object is destroyed.
///
/// The command inherits standard output and error, and no other descriptor, signal mask or terminal.
class Process : Pinned {
 public:
  /// `watcher` is woken at each change, and may destroy the process.
  Process(Nursery& nursery, const Charge& charge, net::Watcher& watcher);
  ~Process();

  /// Zero until it has been launched.
  [[nodiscard]] pid_t id() const { return command_; }
  /// Of the command itself.
  [[nodiscard]] const std::optional<Ending>& ending() const { return ending_; }
  /// Nothing is left of it. It then has an `ending`.
  [[nodiscard]] bool is_gone() const { return gone_; }

  void signal(int number) const { send({.kind = Order::Kind::signal, .signal = number}); }
  /// It will be gone soon after its grace, at the latest.
  void stop();

 private:
  /// Returns an `errno`, or zero.
  int spawn_warden(const Charge& charge);
  void send(const Order& order) const;
  void read_reports();
  void set_limit();
  void enforce_limit();
  void conclude();

  Nursery& nursery_;
  net::Watcher& watcher_;
  const Duration grace_;
  net::Callback on_report_{[this] {
    nursery_.loop.read_clock();
    read_reports();
    watcher_.wake();
  }};
  net::Callback on_limit_{[this] { enforce_limit(); }};
  net::Callback on_warden_end_{[this] {
    warden_ = 0;
    conclude();
  }};
  net::Descriptor socket_;
  std::optional<net::Poll> poll_;
  net::Timer limit_{nursery_.loop, on_limit_};
  bool has_limit_ = false;
  pid_t warden_ = 0;
  pid_t command_ = 0;
  std::optional<Ending> ending_;
  bool gone_ = false;
};

}  // namespace ballast::process
