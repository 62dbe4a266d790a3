#include "ballast/curl/session.hpp"

#include <algorithm>
#include <new>

#include "ballast/core/call.hpp"

namespace ballast::detail {
namespace {

constexpr std::size_t most_idle_sessions = 64;

/// A session that was made while descriptors were short cannot be woken.
constexpr Duration longest_turn = std::chrono::seconds{1};

}  // namespace

CurlSession::CurlSession(std::size_t endpoints) : last_heard_(endpoints), multi_{curl_multi_init()} {
  if (multi_ == nullptr) throw std::bad_alloc{};
  curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, static_cast<long>(endpoints + Call::slots));
  // A hedge on the connection of the first attempt would share whatever holds that up.
  curl_multi_setopt(multi_, CURLMOPT_PIPELINING, static_cast<long>(CURLPIPE_NOTHING));
}

// If either step fails, the call's own timeouts end its attempts.
void CurlSession::turn(Duration span) {
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(std::min(span, longest_turn));
  curl_multi_poll(multi_, nullptr, 0, static_cast<int>(wait.count()), nullptr);
  int running = 0;
  curl_multi_perform(multi_, &running);
}

std::unique_ptr<CurlSession> IdleSessions::take(std::size_t endpoints) {
  if (const std::scoped_lock lock{mutex_}; !sessions_.empty()) {
    std::unique_ptr<CurlSession> session = std::move(sessions_.back());
    sessions_.pop_back();
    return session;
  }
  return std::make_unique<CurlSession>(endpoints);
}

void IdleSessions::keep(std::unique_ptr<CurlSession> session) {
  const std::scoped_lock lock{mutex_};
  if (sessions_.size() < most_idle_sessions) sessions_.push_back(std::move(session));
}

}  // namespace ballast::detail
