#pragma once

#include <map>
#include <utility>

#include "ballast/durable/digest.hpp"
#include "ballast/durable/members/registry.hpp"
#include "ballast/durable/session.hpp"

namespace ballast::durable {

/// Registrations in PostgreSQL or SQLite. PostgreSQL has only a wall clock, and one step of it would expire
/// every member at once. So each reader times the leases itself, from when it sees a row renewed.
///
/// A store that can be read but not written would expire them all too. So a list in which a lease has newly
/// run out fails unless the reader can write.
class SqlRegistry final : public Registry {
 public:
  SqlRegistry(std::string location, Duration patience) : session_{std::move(location), patience} {}

  Answer<void> enrol(const Registration& registration, Duration ttl) override;
  Answer<void> withdraw() override;
  Answer<Registrations> list(const std::set<std::string>& services, Instant now) override;

 private:
  struct Sighting {
    std::int64_t renewed = 0;
    Instant until{};
    bool has_lapsed = false;
  };

  [[nodiscard]] Answer<void> try_writing();

  Session session_;
  const std::int64_t owner_ = random_number();
  bool has_tidied_ = false;
  std::map<Registration, Sighting> sightings_;
};

}  // namespace ballast::durable
