#pragma once

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "ballast/durable/digest.hpp"
#include "ballast/durable/leases/lease_store.hpp"

namespace ballast::durable {

using namespace std::chrono_literals;

/// Only a broken lease takes this long.
inline constexpr Duration long_enough = 30s;

template <class T>
T must(Answer<T> answer) {
  if (!answer) throw std::runtime_error{answer.error().message};
  if constexpr (!std::is_void_v<T>) return std::move(*answer);
}

inline bool fires(const std::stop_token& token) {
  std::promise<void> fired;
  const std::stop_callback callback{token, [&] { fired.set_value(); }};
  return fired.get_future().wait_for(long_enough) == std::future_status::ready;
}

/// The servers are shared, so a test keeps to names that start with `name`.
class LeaseStores : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directory(folder); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  [[nodiscard]] std::string location_of(const std::string& kind) const {
    if (kind == "SQLITE") return "sqlite:" + (folder / "leases.db").string();
    const char* url = std::getenv(("BALLAST_TEST_" + kind).c_str());  // NOLINT(concurrency-mt-unsafe)
    if (!url) throw std::runtime_error{"run this through `python3 tests/servers postgres etcd --`"};
    return url;
  }

  [[nodiscard]] Bid bid(std::string_view suffix = "", Duration ttl = 1min) const {
    return {.name = name + std::string{suffix}, .ttl = ttl, .holder = "me"};
  }

  const std::string name = "lease-" + Digest::random().hex();
  const std::filesystem::path folder = std::filesystem::temp_directory_path() / name;
};

class OnEachStore : public LeaseStores, public testing::WithParamInterface<std::string> {
 public:
  static auto kinds() { return testing::Values("SQLITE", "POSTGRES", "ETCD"); }
  static std::string name_of(const testing::TestParamInfo<std::string>& kind) { return kind.param; }

 protected:
  [[nodiscard]] std::string location() const { return location_of(GetParam()); }
  [[nodiscard]] std::unique_ptr<LeaseStore> open() const {
    return must(open_lease_store(location(), long_enough));
  }
};

}  // namespace ballast::durable
