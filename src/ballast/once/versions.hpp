#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "ballast/once/column.hpp"

namespace ballast {

/// One request's edit of one version of a row. It is made once, before the first attempt, and cannot be
/// changed.
class Edit : Pinned {
 public:
  /// `version` is the one that the request was based on, and `request` is the same in a repeat. Throws
  /// `std::invalid_argument` if that is empty.
  Edit(RowId row, std::int64_t version, std::string request)
      : row_{std::move(row)}, version_{version}, request_{std::move(request)} {
    if (request_.empty() || version == std::numeric_limits<std::int64_t>::max())
      throw std::invalid_argument{"an edit needs the name of its request, and a version that can rise"};
  }

 private:
  friend class Versions;

  const RowId row_;
  const std::int64_t version_;
  const std::string request_;
};

/// Guards a column of version numbers. It has no way to read one, because a retry that reads the version
/// again finds its own, and does its work twice. Thread-safe.
class Versions {
 public:
  /// The log keeps each edit for `ttl`. Throws `std::invalid_argument` if the names cannot work.
  explicit Versions(Column column, Duration ttl = std::chrono::hours{24}) : column_{std::move(column), ttl} {}

  /// If the request is new and the row has the edit's version: adds one to it, logs that, and calls `writes`.
  template <Writes F>
  Applied apply(const Transaction& transaction, const Edit& edit, F&& writes) const {
    // The version is no part of the identity, so even a repeat that was given a newer one is known.
    return column_.change(
        transaction, edit.row_,
        {durable::Digest::of({edit.request_}), edit.version_, edit.version_ + 1, edit.request_},
        std::ref(writes));
  }

  /// An edit that is made within the attempt would be made afresh by each.
  template <class F>
  Applied apply(const Transaction& transaction, const Edit&& edit, F&& writes) const = delete;

 private:
  detail::LoggedColumn column_;
};

}  // namespace ballast
