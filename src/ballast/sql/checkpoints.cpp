#include "ballast/sql/checkpoints.hpp"

#include <algorithm>

#include <sqlite3.h>

namespace ballast::sql {

Checkpoints::Checkpoints(sqlite3* database) : database_{database} {
  const auto note = [](void* self, sqlite3* /*database*/, const char* /*name*/, int pages) {
    static_cast<Checkpoints*>(self)->logged_ = pages;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(database_, note, this);
}

void Checkpoints::run_if_due() {
  constexpr Duration bearable_pause = std::chrono::milliseconds{10};
  if (logged_ < interval_) return;
  logged_ = 0;
  int pages = 0;
  int moved = 0;
  const Instant began = std::chrono::steady_clock::now();
  // If it fails, nothing is lost, and the next commit makes it due again.
  const int status = sqlite3_wal_checkpoint_v2(database_, "main", SQLITE_CHECKPOINT_PASSIVE, &pages, &moved);
  // Its time says nothing if a reader has held it back, or another connection has done its work.
  if (status != SQLITE_OK || moved < pages || pages < interval_) return;
  const Duration took = std::max<Duration>(std::chrono::steady_clock::now() - began, Duration{1});
  const auto fitting =
      std::clamp<Duration::rep>(pages * bearable_pause / took, shortest_interval, longest_interval);
  interval_ += (static_cast<int>(fitting) - interval_) / 4;
}

}  // namespace ballast::sql
