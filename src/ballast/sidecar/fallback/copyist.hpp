#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "ballast/core/stale/store.hpp"
#include "ballast/sidecar/fallback/copy.hpp"
#include "ballast/sidecar/proxy/classify.hpp"
#include "ballast/sidecar/proxy/request.hpp"

namespace ballast::sidecar {

/// Watches a healthy reply on its way to the caller, and keeps or drops the request's stale copy.
class Copyist : Pinned {
 public:
  /// To be made before the request is sent. Null if no copy could ever answer it.
  [[nodiscard]] static std::unique_ptr<Copyist> of(const Request& request, const Route& route,
                                                   Dependency& dependency) {
    return route.keeps_copies ? std::make_unique<Copyist>(request, route, *dependency.copies()) : nullptr;
  }

  Copyist(const Request& request, const Route& route, StaleStore& store)
      : request_{request}, route_{route}, store_{store}, began_{store.mark()}, room_{store} {}

  void begin(const http::Head& reply, Instant now);
  void add(std::string_view data, Instant now);
  /// Without this, as when the reply is cut, the earlier copy stays.
  void end(http::Fields trailers);

 private:
  [[nodiscard]] bool hold(std::uint64_t body_size);
  void give_up(bool drop_earlier);

  const Request& request_;
  const Route& route_;
  StaleStore& store_;
  StaleStore::Mark began_;
  StaleStore::Room room_;
  StaleKey key_;
  std::optional<Copy> copy_;
  Instant came_{};
};

/// After a successful write, what was copied from its target is no longer true for anyone.
inline void invalidate_copies(const http::Head& request, const http::Head& reply, const Route& route,
                              Dependency& dependency) {
  if (dependency.copies() != nullptr && reply.status < 400 && !is_read(request, route.config))
    dependency.copies()->drop_subject(request.target);
}

}  // namespace ballast::sidecar
