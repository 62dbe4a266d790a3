#pragma once

#include <string>

#include "ballast/core/pinned.hpp"
#include "ballast/core/time.hpp"

namespace ballast::sql {

/// Lets one connection at a time, in any process, write or checkpoint an SQLite file. SQLite's own lock does
/// not cover a checkpoint, and before 3.51.3 a write during it can corrupt the file.
class WriterLock : Pinned {
 public:
  WriterLock(const std::string& database, Duration patience);
  ~WriterLock();

  /// Throws `Error` once its patience has run out.
  void lock();
  void unlock() const noexcept;

 private:
  int descriptor_;
  Duration patience_;
};

}  // namespace ballast::sql
