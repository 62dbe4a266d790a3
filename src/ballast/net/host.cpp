#include "ballast/net/host.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "ballast/net/blackout.hpp"
#include "ballast/net/tls/context.hpp"

namespace ballast::net {
namespace {

constexpr Duration trust_an_answer = std::chrono::seconds{5};
constexpr Duration trust_a_failure = std::chrono::seconds{1};

/// Those that need no lookup.
std::vector<Address> literal_addresses(const Target& target) {
  if (target.path.empty()) return resolve(target.host, target.port, AI_NUMERICHOST);
  const std::optional<Address> address = Address::of_path(target.path);
  return address ? std::vector{*address} : std::vector<Address>{};
}

}  // namespace

Host::Host(Loop& loop, Target target)
    : loop_{loop},
      target_{std::move(target)},
      addresses_{literal_addresses(target_)},
      expires_{addresses_.empty() && target_.path.empty() ? Instant::min() : never} {}

Host::~Host() {
  if (lookup_ == nullptr) return;
  lookup_->data = nullptr;
  uv_cancel(reinterpret_cast<uv_req_t*>(lookup_));
}

std::unique_ptr<TlsSession> Host::open_session(std::string_view protocol) const {
  return target_.tls ? target_.tls->open_session(target_.known_as(), protocol, ticket_) : nullptr;
}

const std::vector<Address>& Host::addresses() {
  if (loop_.now() >= expires_ && lookup_ == nullptr) look_up();
  return addresses_;
}

void Host::look_up() {
  const auto on_answer = [](uv_getaddrinfo_t* finished, int /*status*/, addrinfo* list) {
    const std::unique_ptr<uv_getaddrinfo_t> request{finished};
    std::vector<Address> found = take_addresses(list);
    if (request->data != nullptr) static_cast<Host*>(request->data)->adopt(std::move(found));
  };
  auto request = std::make_unique<uv_getaddrinfo_t>();
  request->data = this;
  const addrinfo hints = stream_hints();
  const std::string service = std::to_string(target_.port);
  if (uv_getaddrinfo(loop_.native(), request.get(), on_answer, target_.host.c_str(), service.c_str(),
                     &hints) == 0) {
    lookup_ = request.release();
  }
}

void Host::adopt(std::vector<Address> found) {
  lookup_ = nullptr;
  if (Blackout::spoils(target_.host)) found.clear();
  expires_ = after(loop_.read_clock(), found.empty() ? trust_a_failure : trust_an_answer);
  // The same addresses keep the order that was learned.
  if (!found.empty() && !std::ranges::is_permutation(found, addresses_)) addresses_ = std::move(found);
  while (!waiting_.empty()) {
    Watcher* watcher = waiting_.back();
    waiting_.pop_back();
    watcher->wake();
  }
}

void Host::demote(const Address& address) {
  const auto place = std::ranges::find(addresses_, address);
  if (place != addresses_.end()) std::rotate(place, place + 1, addresses_.end());
}

}  // namespace ballast::net
