#pragma once

#include <optional>
#include <span>
#include <string>

#include "ballast/durable/keys/records.hpp"

// What `ballast keys` prints, for a person and as JSON. Keys, scopes and replies are other people's bytes, so
// none reaches a terminal unescaped.

namespace ballast::cli {

/// Such as " of `orders` in the scope `7`"; empty if the filter names neither.
[[nodiscard]] std::string whose(const durable::KeyFilter& filter);

[[nodiscard]] std::string keys_table(std::span<const durable::KeyRecord> records);

/// `more` says that the list was cut short.
[[nodiscard]] std::string keys_report(std::span<const durable::KeyRecord> records, bool more,
                                      const durable::KeyFilter& filter);
[[nodiscard]] std::string keys_json(std::span<const durable::KeyRecord> records, bool more);

using KeptReply = std::optional<durable::Message>;

[[nodiscard]] std::string key_report(const durable::KeyRecord& record, const KeptReply& reply);
[[nodiscard]] std::string key_json(const durable::KeyRecord& record, const KeptReply& reply);

[[nodiscard]] std::string settled_report(const durable::KeyRecord& record, const KeptReply& reply);
[[nodiscard]] std::string settled_json(const durable::KeyRecord& record, const KeptReply& reply);

}  // namespace ballast::cli
