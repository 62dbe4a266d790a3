#pragma once

#include <string>
#include <utility>
#include <vector>

#include "ballast/config/model.hpp"
#include "ballast/config/reader.hpp"

// Readers of the values that are more than one scalar. Each reports what is wrong and returns false.

namespace ballast::config {

/// Sets the addresses, and the names and zones that the policy knows them by.
bool read_endpoints(const Field& field, Dependency& dependency);
bool read_peers(const Field& field, std::vector<Address>& peers);
bool read_tenants(const Field& field, std::vector<TenantSettings>& tenants);
bool read_per(const Field& field, std::string& per);
bool read_scope(const Field& field, std::string& header);
bool read_match(const Field& field, Route& route);
bool read_fallback(const Field& field, Fallback& fallback);
bool read_stale_copy(const Field& field, Fallback& fallback);
bool read_other_dependency(const Field& field, Fallback& fallback);
bool read_queue(const Field& field, Fallback& fallback);
bool read_static_reply(const Field& field, Fallback& fallback);
bool read_headers(const Field& field, std::vector<std::pair<std::string, std::string>>& headers);
/// Adds to those that are inherited.
bool read_waivers(const Field& field, Rules& rules);
/// Unlike other values, a body keeps the spaces around it.
bool read_body(const Field& field, std::string& body);

}  // namespace ballast::config
