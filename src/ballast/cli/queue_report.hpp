#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ballast/durable/queue/records.hpp"

// What `ballast queue` prints. Any header's value, the query and the body could hold a credential, so it has
// none of them.

namespace ballast::cli {

/// `more` says that the list was cut short.
[[nodiscard]] std::string entries_report(std::span<const durable::Entry> entries, bool more,
                                         const durable::EntryFilter& filter);
[[nodiscard]] std::string entries_json(std::span<const durable::Entry> entries, bool more);

[[nodiscard]] std::string entry_report(const durable::WholeEntry& whole);
[[nodiscard]] std::string entry_json(const durable::WholeEntry& whole);

[[nodiscard]] std::string entry_changed_json(const durable::Entry& entry, std::string_view state);

}  // namespace ballast::cli
