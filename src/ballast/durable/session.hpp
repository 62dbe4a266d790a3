#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "ballast/durable/job.hpp"

namespace ballast::durable {

/// Runs transactions on a connection that it replaces when that breaks. For one thread at a time.
class Session {
 public:
  Session(std::string location, Duration patience);

  /// Also installs the schema.
  [[nodiscard]] std::optional<Failure> connect();
  [[nodiscard]] bool is_connected() const { return connection_ != nullptr; }

  /// `work` is run again where it is certain that nothing of it was stored, and likely that it now will be.
  [[nodiscard]] std::optional<Failure> transact(sql::Access access,
                                                const std::function<void(sql::Connection&)>& work);

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Until then it works as if the database could not be reached. Any thread may call it.
  void cut_off_until(Instant time) { cut_off_until_ = time; }

 private:
  [[nodiscard]] bool is_cut_off() const { return std::chrono::steady_clock::now() < cut_off_until_.load(); }
  [[nodiscard]] Failure failure_of(const sql::Error& error, bool committing) const;

  const std::string location_;
  const std::string name_;
  const Duration patience_;
  std::optional<std::string> file_;  // of SQLite, once it has been opened
  std::unique_ptr<sql::Connection> connection_;
  std::atomic<Instant> cut_off_until_{Instant::min()};
};

}  // namespace ballast::durable
