#include "ballast/durable/leases/etcd_leases.hpp"

#include <map>

namespace ballast::durable {
namespace {

namespace json = boost::json;

constexpr std::string_view holders = "ballast/leases/";
constexpr std::string_view counters = "ballast/tokens/";

std::string key_of(std::string_view folder, std::string_view name) {
  return to_base64(std::string{folder}.append(name));
}

/// A key that does not exist is all zeros.
struct Entry {
  /// The token that both kinds of value start with.
  std::int64_t token = 0;
  std::string holder{};
  std::int64_t revision = 0;
  std::int64_t lease = 0;
};

/// By the names of the leases.
struct Entries {
  std::map<std::string, Entry> holders;
  std::map<std::string, Entry> counters;
};

std::map<std::string, Entry> entries_in(const json::value& response, std::string_view folder) {
  std::map<std::string, Entry> entries;
  const json::value* const pairs = response.at("response_range").as_object().if_contains("kvs");
  if (!pairs) return entries;
  for (const json::value& pair : pairs->as_array()) {
    const std::string value = bytes_at(pair, "value");
    entries[bytes_at(pair, "key").substr(folder.size())] = {.token = std::stoll(value),
                                                            .holder = value.substr(value.find(' ') + 1),
                                                            .revision = integer_at(pair, "mod_revision"),
                                                            .lease = integer_at(pair, "lease")};
  }
  return entries;
}

/// Both keys of the names from `first` to before `end`, at one revision, and only from a member that has a
/// quorum.
Entries read_range(EtcdGateway& gateway, std::string_view first, std::string_view end) {
  const auto range = [&](std::string_view folder) {
    return json::object{
        {"request_range", json::object{{"key", key_of(folder, first)}, {"range_end", key_of(folder, end)}}}};
  };
  const json::value reply =
      gateway.call("kv/txn", json::object{{"success", json::array{range(holders), range(counters)}}});
  const json::value& responses = reply.at("responses");
  return {.holders = entries_in(responses.at(0), holders), .counters = entries_in(responses.at(1), counters)};
}

struct KeyPair {
  Entry holder;
  Entry counter;
};

KeyPair read_one(EtcdGateway& gateway, const std::string& name) {
  Entries entries = read_range(gateway, name, name + '\0');
  return {.holder = entries.holders[name], .counter = entries.counters[name]};
}

/// A transaction that writes only if none of its keys has changed since it was read.
class Swap {
 public:
  void put(const std::string& key, const Entry& seen, const std::string& value, std::int64_t lease = 0) {
    compare_.emplace_back(json::object{{"key", key},
                                       {"target", "MOD"},
                                       {"result", "EQUAL"},
                                       {"mod_revision", std::to_string(seen.revision)}});
    success_.emplace_back(json::object{
        {"request_put",
         json::object{{"key", key}, {"value", to_base64(value)}, {"lease", std::to_string(lease)}}}});
  }

  [[nodiscard]] bool commit(EtcdGateway& gateway) const {
    const json::value reply =
        gateway.call("kv/txn", json::object{{"compare", compare_}, {"success", success_}});
    const json::value* const succeeded = reply.as_object().if_contains("succeeded");
    return succeeded != nullptr && succeeded->as_bool();
  }

 private:
  json::array compare_;
  json::array success_;
};

}  // namespace

Answer<std::optional<Grant>> EtcdLeases::grant(const Bid& bid) {
  return answer_of([&]() -> Answer<std::optional<Grant>> {
    const KeyPair seen = read_one(gateway_, bid.name);
    if (seen.holder.revision != 0) return std::nullopt;
    if (seen.counter.token >= last_token) return std::unexpected{out_of_tokens()};

    const std::int64_t id = gateway_.grant(bid.ttl);
    const std::int64_t token = seen.counter.token + 1;
    Swap swap;
    swap.put(key_of(holders, bid.name), seen.holder, std::to_string(token) + ' ' + bid.holder, id);
    swap.put(key_of(counters, bid.name), seen.counter, std::to_string(token));
    if (swap.commit(gateway_)) return Grant{.name = bid.name, .ttl = bid.ttl, .token = token, .id = id};
    // This also frees the lease if the swap lost to its own first try, whose reply never came.
    gateway_.revoke(id);
    return std::nullopt;
  });
}

Answer<bool> EtcdLeases::renew(const Grant& grant) {
  return answer_of([&]() -> Answer<bool> {
    // A leader that has been deposed still answers a keepalive, but not this read.
    const KeyPair seen = read_one(gateway_, grant.name);
    if (seen.holder.lease != grant.id || seen.counter.token > grant.token) return false;
    return gateway_.keep_alive(grant.id);
  });
}

Answer<void> EtcdLeases::release(const Grant& grant) {
  return answer_of([&]() -> Answer<void> {
    gateway_.revoke(grant.id);
    return {};
  });
}

Answer<std::vector<LeaseRecord>> EtcdLeases::list(std::string_view prefix) {
  return answer_of([&]() -> Answer<std::vector<LeaseRecord>> {
    Entries entries = read_range(gateway_, prefix, end_of_names(prefix));
    std::vector<LeaseRecord> records;
    for (const auto& [name, counter] : entries.counters) {
      records.push_back({.name = name, .highest = counter.token});
      const Entry& held = entries.holders[name];
      if (held.revision == 0) continue;
      const std::chrono::seconds left = gateway_.time_left(held.lease);
      if (left.count() >= 0)
        records.back().held = {.token = held.token, .holder = held.holder, .time_left = left};
    }
    return records;
  });
}

Answer<std::int64_t> EtcdLeases::raise(std::string_view name, std::int64_t floor) {
  return answer_of([&]() -> Answer<std::int64_t> {
    // A swap fails only if the counter has risen.
    while (true) {
      const Entry counter = read_one(gateway_, std::string{name}).counter;
      if (counter.token >= floor) return counter.token;
      Swap swap;
      swap.put(key_of(counters, name), counter, std::to_string(floor));
      if (swap.commit(gateway_)) return floor;
    }
  });
}

}  // namespace ballast::durable
