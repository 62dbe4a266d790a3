#include "ballast/sidecar/log.hpp"

#include <map>
#include <mutex>

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace ballast::sidecar {
namespace {

struct Log {
  static constexpr std::size_t backlog = 256;

  Log() : writer{std::make_shared<spdlog::details::thread_pool>(backlog, 1)} {
    logger =
        std::make_shared<spdlog::async_logger>("ballast", std::make_shared<spdlog::sinks::stderr_sink_st>(),
                                               writer, spdlog::async_overflow_policy::overrun_oldest);
    logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
  }

  std::shared_ptr<spdlog::logger> logger;
  std::shared_ptr<spdlog::details::thread_pool> writer;  // destroyed first, which writes out the backlog
};

spdlog::logger& logger() {
  static const Log log;
  return *log.logger;
}

}  // namespace

void log_info(std::string_view message) { logger().info(message); }

void log_warning(std::string_view message) { logger().warn(message); }

void log_seldom(const std::string& message, std::string_view aside) {
  struct Hush {
    Instant until;
    std::uint64_t left_out = 0;
  };
  constexpr std::size_t most_messages = 1024;
  static std::mutex mutex;
  static std::map<std::string, Hush> hushes;

  const Instant now = std::chrono::steady_clock::now();
  const std::scoped_lock lock{mutex};
  if (hushes.size() > most_messages) hushes.clear();
  Hush& hush = hushes[message];
  if (now < hush.until) {
    ++hush.left_out;
    return;
  }
  const std::string more = hush.left_out == 0 ? "" : fmt::format(" (and {} more times)", hush.left_out);
  logger().warn("{}{}{}", message, aside, more);
  hush = {.until = after(now, std::chrono::seconds{10})};
}

void log_event(const Event& event) {
  if (event.kind == Event::Kind::endpoint_ejected) {
    logger().warn("{}: {} fails more than its peers and is ejected", event.policy, event.endpoint);
  }
  if (event.kind != Event::Kind::breaker_changed) return;
  if (event.breaker == BreakerState::open) {
    logger().warn(
        "{}: the breaker is open; of the {} calls that tripped it, {:.0f}% failed and {:.0f}% were slow",
        event.policy, event.results.calls, 100 * event.results.failure_rate(),
        100 * event.results.slow_rate());
  } else if (event.breaker == BreakerState::closed || event.breaker == BreakerState::half_open) {
    logger().info("{}: the breaker is {}", event.policy, name_of(event.breaker));
  }
}

}  // namespace ballast::sidecar
