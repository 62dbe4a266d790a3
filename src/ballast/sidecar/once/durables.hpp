#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ballast/config/model.hpp"
#include "ballast/durable/store.hpp"
#include "ballast/sidecar/once/reconciliation_log.hpp"

namespace ballast::sidecar {

struct StoreView {
  std::string name;
  durable::Store::Status status;
  std::optional<std::int64_t> unknown_keys;
};

/// What outlasts the process. All workers share it.
class Durables : Pinned {
 public:
  /// A part of the memory that the bodies of guarded writes may take together.
  class Room : Pinned {
   public:
    explicit Room(Durables& durables) : taken_{durables.body_bytes_} {}
    ~Room() { taken_ -= size_; }

    [[nodiscard]] bool grow_to(std::size_t size) {
      constexpr std::size_t all = std::size_t{256} << 20U;
      const std::size_t more = size - std::exchange(size_, size);
      return more == 0 || (taken_ += more) <= all;
    }

   private:
    std::atomic<std::size_t>& taken_;
    std::size_t size_ = 0;
  };

  /// Throws if the store or the log can never work. A store that is only down is waited for.
  explicit Durables(const config::File& file);

  /// Starts what a file needs and the earlier ones did not, before it is served. Throws if the log cannot be
  /// opened.
  void prepare_for(const config::File& file);

  [[nodiscard]] durable::Store& store() { return store_; }
  /// Only if a route has `on_store_failure: open`.
  [[nodiscard]] ReconciliationLog& log() { return *log_; }
  [[nodiscard]] StoreView view() const;

 private:
  void count_unknown_keys(Duration delay);

  std::string service_;
  std::atomic<std::size_t> body_bytes_{0};
  std::atomic<std::int64_t> unknown_keys_{-1};
  bool counts_unknown_keys_ = false;
  std::optional<ReconciliationLog> log_;
  durable::Store store_;
};

}  // namespace ballast::sidecar
