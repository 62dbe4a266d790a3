#include "ballast/sidecar/access_log.hpp"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <stdexcept>
#include <system_error>

#include <fcntl.h>
#include <fmt/compile.h>
#include <poll.h>

#include "ballast/sidecar/json_values.hpp"
#include "ballast/sidecar/log.hpp"

namespace ballast::sidecar {
namespace {

constexpr std::size_t queue_limit = std::size_t{2} << 20U;
/// The writer rests between batches, so that a busy worker seldom has to wake it.
constexpr Duration rest = std::chrono::milliseconds{5};

std::string last_error() { return std::generic_category().message(errno); }

int open_for_appending(const std::string& destination) {
  if (destination == "stdout") return ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  if (destination == "stderr") return ::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  // Without O_NONBLOCK, a named pipe that nobody reads would hang the start.
  return ::open(destination.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0640);
}

/// Empty unless it looks like one, so that the field cannot put other text in the log.
std::string_view traceparent_of(const http::Head& request) {
  const std::string_view value = request.value_of("traceparent");
  return value.size() == 55 && value.find_first_not_of("0123456789abcdef-") == std::string_view::npos ? value
                                                                                                      : "";
}

void format_line(fmt::memory_buffer& line, const JournalEntry& entry) {
  const http::Head* request = entry.request;
  const auto micros = std::chrono::floor<std::chrono::microseconds>(entry.took).count();
  fmt::format_to(
      fmt::appender{line},
      FMT_COMPILE(
          R"({{"time":{},"dependency":{},"route":{},"method":{},"path":{})"
          R"(,"status":{},"reason":"{}")"
          R"(,"executed":"{}","attempts":{},"endpoint":{},"degraded":{})"
          R"(,"duration_ms":{}.{:03},"request_bytes":{},"reply_bytes":{},"traceparent":{},"trail":[)"),
      json_now(), json_text(entry.dependency), json_text(entry.route),
      json_bytes(request != nullptr ? request->method : ""),
      json_bytes(request != nullptr ? request->path() : ""), entry.status, entry.reason,
      name_of(entry.executed), entry.attempts, json_text(entry.endpoint), json_text(entry.degraded),
      micros / 1000, micros % 1000, entry.request_bytes, entry.reply_bytes,
      json_bytes(request != nullptr ? traceparent_of(*request) : ""));
  for (const AttemptNote& attempt : entry.trail) {
    fmt::format_to(fmt::appender{line}, FMT_COMPILE(R"({}{{"endpoint":{},"status":{},"reason":"{}"}})"),
                   &attempt == entry.trail.data() ? "" : ",", json_text(attempt.endpoint), attempt.status,
                   name_of(attempt.reason));
  }
  line.append(std::string_view{"]}\n"});
}

/// As many whole lines as a pipe takes in one piece, so that no other writer's text lands inside one.
std::string_view first_lines(std::string_view lines) {
  const std::size_t last_end = lines.rfind('\n', PIPE_BUF - 1);
  return lines.substr(0, (last_end != std::string_view::npos ? last_end : lines.find('\n')) + 1);
}

}  // namespace

AccessLog::AccessLog(const std::string& destination) : file_{open_for_appending(destination)} {
  if (!file_) {
    const std::string why = last_error();
    throw std::runtime_error{fmt::format("cannot write the access log to {}: {}", destination, why)};
  }
  writer_ = std::jthread{[this](const std::stop_token& stop) { write_until(stop); }};
}

void AccessLog::note(const JournalEntry& entry) {
  fmt::memory_buffer line;
  format_line(line, entry);

  std::unique_lock lock{mutex_};
  if (queue_.size() + line.size() > queue_limit) {
    ++dropped_;
    return;
  }
  const bool was_empty = queue_.empty();
  queue_.append(line.data(), line.size());
  lock.unlock();
  if (was_empty) filled_.notify_one();
}

void AccessLog::write_until(const std::stop_token& stop) {
  std::string batch;
  for (std::unique_lock lock{mutex_}; filled_.wait(lock, stop, [this] { return !queue_.empty(); });) {
    batch.swap(queue_);
    lock.unlock();
    write_lines(batch);
    batch.clear();
    std::this_thread::sleep_for(rest);
    lock.lock();
  }
}

void AccessLog::write_lines(std::string_view lines) {
  // A full disk can cut a line short. Ending it keeps the next one readable.
  std::string_view line_end = "\n";
  bool written = !inside_line_ || write_some(line_end);
  while (written && !lines.empty()) written = write_some(lines);

  if (!written && !failing_) log_warning("the access log is losing lines: " + last_error());
  failing_ = !written;
  dropped_ += static_cast<std::uint64_t>(std::ranges::count(lines, '\n'));
}

/// Removes what it wrote from the front of `text`. If it returns false, `errno` says why.
bool AccessLog::write_some(std::string_view& text) {
  const std::string_view piece = first_lines(text);
  ssize_t size = 0;
  while ((size = ::write(file_.number(), piece.data(), piece.size())) < 0) {
    if (errno != EAGAIN && errno != EINTR) return false;
    pollfd room{.fd = file_.number(), .events = POLLOUT, .revents = 0};
    ::poll(&room, 1, -1);
  }
  inside_line_ = !piece.substr(0, static_cast<std::size_t>(size)).ends_with('\n');
  text.remove_prefix(static_cast<std::size_t>(size));
  return true;
}

}  // namespace ballast::sidecar
