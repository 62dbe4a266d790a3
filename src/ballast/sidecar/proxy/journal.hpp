#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ballast/core/outcome.hpp"
#include "ballast/http/head.hpp"

namespace ballast::sidecar {

struct AttemptNote {
  std::string_view endpoint{};
  /// Zero if no reply came.
  unsigned status = 0;
  Reason reason = Reason::cancelled;
};

/// What became of one request. Its views last only while it is being noted.
struct JournalEntry {
  std::string_view dependency{};
  std::string_view route{};
  /// Null if what came could not be read as a request.
  const http::Head* request = nullptr;
  /// Zero if the caller left before a reply began.
  unsigned status = 0;
  /// The name of a `Reason`, or of a fault in the request, such as "bad-request".
  std::string_view reason{};
  Executed executed = Executed::no;
  std::uint32_t attempts = 0;
  /// Of the last attempt.
  std::string_view endpoint{};
  /// The kind of fallback that answered, if one did.
  std::string_view degraded{};
  /// Until the reply's last byte was handed over.
  Duration took{};
  std::uint64_t request_bytes = 0;
  std::uint64_t reply_bytes = 0;
  /// In the order in which they began, at every dependency that was called.
  std::vector<AttemptNote> trail{};
};

/// Is told of every request, on the worker that served it. It must not block.
class Journal {
 public:
  virtual void note(const JournalEntry& entry) = 0;

 protected:
  ~Journal() = default;
};

}  // namespace ballast::sidecar
