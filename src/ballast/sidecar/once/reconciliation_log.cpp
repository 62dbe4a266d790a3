#include "ballast/sidecar/once/reconciliation_log.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>

#include "ballast/sidecar/json_values.hpp"
#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar {

ReconciliationLog::ReconciliationLog(std::string path) : path_{std::move(path)} {
  if (!open())
    throw std::system_error{errno, std::generic_category(), "cannot open the reconciliation log " + path_};
  thread_ = std::jthread{[this](const std::stop_token& stop) { write_all(stop); }};
}

void ReconciliationLog::note(const durable::KeyUse& use, std::string_view event, unsigned status,
                             durable::OnAnswer<std::monostate> on_answer) {
  const std::string line = fmt::format(
      R"({{"time":{},"event":"{}","id":"{}","service":{},"scope":{},"key":{},"request":{},"status":{}}})"
      "\n",
      json_now(), event, use.id.hex(), json_text(use.name.service), json_bytes(use.name.scope),
      json_bytes(use.name.key), json_bytes(use.summary), status == 0 ? "null" : std::to_string(status));
  const std::scoped_lock lock{mutex_};
  lines_ += line;
  if (on_answer) waiting_.push_back(std::move(on_answer));
  news_.notify_one();
}

void ReconciliationLog::write_all(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  bool was_failing = false;
  while (news_.wait(lock, stop, [this] { return !lines_.empty(); })) {
    const std::string lines = std::exchange(lines_, {});
    auto waiting = std::exchange(waiting_, {});
    lock.unlock();
    durable::Answer<std::monostate> answer;
    if (!append(lines))
      answer = std::unexpected{durable::Failure{.message = std::generic_category().message(errno)}};
    if (!std::exchange(was_failing, !answer) && !answer) {
      log_warning(
          fmt::format("cannot write {}, so keyed requests are refused: {}", path_, answer.error().message));
    }
    for (auto& on_answer : waiting) on_answer(answer);
    lock.lock();
  }
}

net::Descriptor ReconciliationLog::open() const {
  return net::Descriptor{::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)};
}

/// It is opened each time, so whoever reconciles can move it away.
bool ReconciliationLog::append(std::string_view lines) const {
  const net::Descriptor file = open();
  if (!file) return false;
  const off_t before = ::lseek(file.number(), 0, SEEK_END);
  for (ssize_t written = 0; !lines.empty(); lines.remove_prefix(static_cast<std::size_t>(written))) {
    written = ::write(file.number(), lines.data(), lines.size());
    if (written >= 0) continue;
    const int cause = errno;
    std::ignore = ::ftruncate(file.number(), before);  // half a line would spoil the next
    errno = cause;
    return false;
  }
  if (before > 0) return ::fdatasync(file.number()) == 0;
  const net::Descriptor folder{
      ::open(std::filesystem::path{path_}.parent_path().c_str(), O_RDONLY | O_CLOEXEC)};
  return ::fsync(file.number()) == 0 && ::fsync(folder.number()) == 0;
}

}  // namespace ballast::sidecar
