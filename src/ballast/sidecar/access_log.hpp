#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "ballast/net/descriptor.hpp"
#include "ballast/sidecar/proxy/journal.hpp"

namespace ballast::sidecar {

/// Writes a line of JSON for each request. Workers only queue their lines, and drop them when the queue is
/// full; a thread of its own waits for the disk or the pipe. Destroying it waits for the queued lines.
class AccessLog final : public Journal, Pinned {
 public:
  /// `destination` is "stdout", "stderr" or a path. Throws `std::runtime_error` if it cannot be opened.
  explicit AccessLog(const std::string& destination);

  void note(const JournalEntry& entry) override;

  /// The lines lost to a full queue or a failed write.
  [[nodiscard]] std::uint64_t dropped() const { return dropped_; }

 private:
  // These run on the writer.
  void write_until(const std::stop_token& stop);
  void write_lines(std::string_view lines);
  bool write_some(std::string_view& text);

  net::Descriptor file_;
  bool failing_ = false;
  bool inside_line_ = false;
  std::atomic<std::uint64_t> dropped_{0};

  std::mutex mutex_;
  std::condition_variable_any filled_;
  std::string queue_;

  std::jthread writer_;
};

}  // namespace ballast::sidecar
