#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "ballast/sidecar/proxy/proxy.hpp"
#include "ballast/sidecar/queue/deliverer.hpp"
#include "ballast/sidecar/setup/generation.hpp"

namespace ballast::sidecar {

/// One worker's part in one generation. It lasts until nothing that began in it is left.
class Shift : Pinned {
 public:
  /// It goes on with the connections of `earlier`, which may be null.
  Shift(const Workplace& workplace, std::shared_ptr<const Generation> generation, Shift* earlier);

  [[nodiscard]] const Generation& generation() const { return *generation_; }
  [[nodiscard]] Proxy& proxy(std::size_t dependency) { return proxies_[dependency]; }
  /// Null if there is no dependency with that name.
  [[nodiscard]] Proxy* proxy(std::string_view name);

  /// Keeps the shift from ending.
  [[nodiscard]] http::Use use() { return http::Use{users_}; }
  [[nodiscard]] bool is_in_use() const { return users_ > 0; }

  /// Starts to empty the queues. One worker is enough.
  void deliver();
  /// The deliveries that have begun keep it in use until they are settled.
  void stop_delivering();
  void cut_deliveries() { deliverers_.clear(); }

 private:
  const std::shared_ptr<const Generation> generation_;
  std::size_t users_ = 0;
  std::deque<Proxy> proxies_;
  std::deque<Deliverer> deliverers_;
  bool delivers_ = false;
};

}  // namespace ballast::sidecar
