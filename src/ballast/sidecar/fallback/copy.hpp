#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ballast/config/model.hpp"
#include "ballast/http/head.hpp"

namespace ballast::sidecar {

/// A reply that may be given again.
struct Copy {
  /// Without its body. Nothing if HTTP's rules for caches, or ours, forbid keeping this reply.
  [[nodiscard]] static std::optional<Copy> of(const http::Head& reply, const http::Head& request,
                                              const config::Rules& rules);

  /// Whether it may answer a request with its key, once it has been held for this long.
  [[nodiscard]] bool suits(const http::Head& request, Duration held) const;

  [[nodiscard]] std::size_t bytes_without_body() const;

  unsigned status = 0;
  std::string phrase{};
  std::vector<std::pair<std::string, std::string>> fields{};
  std::optional<std::uint64_t> length{};
  bool has_body = false;
  std::string body{};
  std::vector<std::pair<std::string, std::string>> trailers{};

  /// What its `Age` said when it came.
  Duration first_age{};
  /// The age from which the dependency forbids using it unchecked.
  Duration expires_at_age = forever;
  std::string vary{};
  std::string variant{};
};

}  // namespace ballast::sidecar
