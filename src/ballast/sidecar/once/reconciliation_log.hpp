#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "ballast/durable/job.hpp"
#include "ballast/durable/keys/key.hpp"
#include "ballast/net/descriptor.hpp"

namespace ballast::sidecar {

/// A local file of the keyed requests that the store has no record of, as lines of JSON. Thread-safe.
class ReconciliationLog : Pinned {
 public:
  /// Throws if the file cannot be opened.
  explicit ReconciliationLog(std::string path);

  /// Answers once the line is on the disk. A `status` of zero is not known.
  void note(const durable::KeyUse& use, std::string_view event, unsigned status = 0,
            durable::OnAnswer<std::monostate> on_answer = nullptr);

 private:
  void write_all(const std::stop_token& stop);
  [[nodiscard]] net::Descriptor open() const;
  [[nodiscard]] bool append(std::string_view lines) const;

  const std::string path_;
  std::mutex mutex_;
  std::condition_variable_any news_;
  std::string lines_;
  std::vector<durable::OnAnswer<std::monostate>> waiting_;
  std::jthread thread_;
};

}  // namespace ballast::sidecar
