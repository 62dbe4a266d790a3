#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "ballast/durable/members/last_good.hpp"

namespace ballast::durable {

/// Keeps one member registered and reads the others, on a thread that waits for the coordinator so that no
/// other has to. It is not a `Store`'s, where a silent coordinator would hold up keys. Thread-safe.
class Registrar : Pinned {
 public:
  struct Wishes {
    /// Without a value, nothing is registered.
    std::optional<Registration> own{};
    /// Those whose members are read.
    std::set<std::string> services{};

    bool operator==(const Wishes&) const = default;
  };

  struct Findings {
    Registrations members{};
    /// Of the last visit to the coordinator.
    std::optional<std::string> failure{};
    bool has_listed = false;
    /// What the coordinator has accepted, unless the last renewal failed.
    std::optional<Registration> registered{};

    bool operator==(const Findings&) const = default;
  };

  /// `known` stand in until the coordinator answers. `on_change` is called on the registrar's thread, and
  /// must not block.
  Registrar(std::unique_ptr<Registry> registry, Duration ttl, Wishes wishes, Registrations known,
            std::function<void()> on_change);
  /// Waits for wishes that it has not tried yet.
  ~Registrar();

  /// What its registry should be opened with.
  [[nodiscard]] static Duration patience_for(Duration ttl);

  void wish(Wishes wishes);
  /// Stops for good, and leaves the registration to the process that has taken it over.
  void stand_down();
  [[nodiscard]] Findings findings() const;

 private:
  // These run on its thread.
  void work();
  [[nodiscard]] Answer<void> register_as(const std::optional<Registration>& own);
  [[nodiscard]] Answer<void> read(const std::set<std::string>& services);

  const std::unique_ptr<Registry> registry_;
  const Duration ttl_;
  const std::function<void()> on_change_;
  LastGood last_good_;
  std::optional<Registration> enrolled_;  // or perhaps so, after a failure
  Instant next_renewal_{};
  Instant last_listing_ = never;

  mutable std::mutex mutex_;
  std::condition_variable news_;
  Wishes wishes_;
  bool has_new_wishes_ = false;
  bool closing_ = false;
  Findings findings_;
  std::jthread thread_;
};

}  // namespace ballast::durable
