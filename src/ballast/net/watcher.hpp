#pragma once

#include <functional>
#include <utility>

namespace ballast::net {

/// Is told that something it waits for may have changed, and then looks for itself.
///
/// It is woken only from its loop, never from inside a call that it made, and it may destroy whatever woke
/// it. Once that is destroyed, no further wake comes from it.
class Watcher {
 public:
  virtual void wake() = 0;

 protected:
  ~Watcher() = default;
};

/// A function as a watcher, for an object that watches several things in different ways.
class Callback final : public Watcher {
 public:
  explicit Callback(std::function<void()> function) : function_{std::move(function)} {}

  void wake() override { function_(); }

 private:
  std::function<void()> function_;
};

}  // namespace ballast::net
