#include "ballast/net/host.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace ballast::net {
namespace {

constexpr Duration trust_an_answer = std::chrono::seconds{5};
constexpr Duration trust_a_failure = std::chrono::seconds{1};

}  // namespace

Host::Host(Loop& loop, std::string name, std::uint16_t port)
    : loop_{loop},
      name_{std::move(name)},
      port_{port},
      addresses_{resolve(name_, port, AI_NUMERICHOST)},
      expires_{addresses_.empty() ? Instant::min() : never} {}

Host::~Host() {
  if (lookup_ == nullptr) return;
  lookup_->data = nullptr;
  uv_cancel(reinterpret_cast<uv_req_t*>(lookup_));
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
  const std::string service = std::to_string(port_);
  if (uv_getaddrinfo(loop_.native(), request.get(), on_answer, name_.c_str(), service.c_str(), &hints) == 0) {
    lookup_ = request.release();
  }
}

void Host::adopt(std::vector<Address> found) {
  lookup_ = nullptr;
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
