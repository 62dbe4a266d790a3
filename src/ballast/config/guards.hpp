#pragma once

#include <filesystem>

#include "ballast/config/model.hpp"
#include "ballast/config/table.hpp"

// The keys that make writes safe, and the store that they need.

namespace ballast::config {

[[nodiscard]] Table<Idempotency> idempotency_keys();
[[nodiscard]] Table<Fence> fence_keys();
[[nodiscard]] Table<OneTimeToken> one_time_token_keys();

/// Reads `store` and completes `reconciliation_log`. Both are relative to `folder`, the file's own, since
/// another working directory would otherwise mean another store.
void locate_store(const Field& root, const std::filesystem::path& folder, File& file);

/// Reports a fence without a lease.
void check_guards(const Rules& rules, const Lines& lines, Report& report);

/// Reports the first key that needs a store, if the file names none.
void require_store(const File& file, Report& report);

}  // namespace ballast::config
