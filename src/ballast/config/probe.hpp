#pragma once

#include <initializer_list>
#include <string_view>

#include "ballast/config/model.hpp"
#include "ballast/config/table.hpp"

namespace ballast::config {

/// The keys of a probe that names its own target, as in `{http: "http://127.0.0.1:3000/ready"}`.
[[nodiscard]] Table<Probe> probe_keys(Place place);

/// Once `field` has been read with those keys: reports unless it has exactly one of `ways`, and no key that
/// belongs to another.
void check_probe(const Field& field, const Lines& lines,
                 std::initializer_list<std::string_view> ways = {"http", "tcp", "grpc"});

/// The keys of `health_check`, whose targets are the endpoints.
[[nodiscard]] Table<Probe> health_check_keys();

/// A mapping of those keys, or just a path, `tcp` or `grpc`.
bool read_health_check(const Field& field, Probe& probe);

}  // namespace ballast::config
