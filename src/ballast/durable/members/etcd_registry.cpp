#include "ballast/durable/members/etcd_registry.hpp"

#include <boost/json/serialize.hpp>

namespace ballast::durable {
namespace {

namespace json = boost::json;

std::string folder_of(std::string_view service) {
  return "ballast/members/" + json::serialize(json::value(service)) + "/";
}

json::array pairs_in(const json::value& range) {
  const json::value* const pairs = range.as_object().if_contains("kvs");
  return pairs ? pairs->as_array() : json::array();
}

}  // namespace

Answer<void> EtcdRegistry::enrol(const Registration& registration, Duration ttl) {
  return answer_of([&]() -> Answer<void> {
    const std::string key = to_base64(folder_of(registration.service) + registration.endpoint);
    if (lease_ == 0 || !gateway_.keep_alive(lease_)) lease_ = gateway_.grant(ttl);
    // The process that this one took over from may have written last.
    const json::array found = pairs_in(gateway_.call("kv/range", json::object{{"key", key}}));
    if (!found.empty() && integer_at(found.front(), "lease") == lease_) return {};
    gateway_.call("kv/put", json::object{{"key", key},
                                         {"value", to_base64(registration.zone)},
                                         {"lease", std::to_string(lease_)}});
    return {};
  });
}

Answer<void> EtcdRegistry::withdraw() {
  return answer_of([&]() -> Answer<void> {
    if (lease_ != 0) gateway_.revoke(lease_);
    lease_ = 0;
    return {};
  });
}

Answer<Registrations> EtcdRegistry::list(const std::set<std::string>& services, Instant /*now*/) {
  return answer_of([&]() -> Answer<Registrations> {
    Registrations all;
    for (const std::string& service : services) {
      const std::string folder = folder_of(service);
      const json::object range{{"key", to_base64(folder)},
                               {"range_end", to_base64(folder + '\xff')},
                               {"limit", most_registrations}};
      for (const json::value& pair : pairs_in(gateway_.call("kv/range", range))) {
        all.insert({.service = service,
                    .endpoint = bytes_at(pair, "key").substr(folder.size()),
                    .zone = bytes_at(pair, "value")});
      }
    }
    return all;
  });
}

}  // namespace ballast::durable
