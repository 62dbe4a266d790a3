#pragma once

#include "ballast/config/model.hpp"
#include "ballast/core/random.hpp"
#include "ballast/durable/queue/delivery.hpp"
#include "ballast/sidecar/dependency.hpp"

namespace ballast::sidecar {

/// Whether a request that is queued on this route may be sent again after it was perhaps executed.
[[nodiscard]] bool may_deliver_again(std::string_view method, const Route& route, bool has_own_key,
                                     bool is_known_write);

/// What becomes of an entry whose delivery got this reply. One that never began has the status zero.
[[nodiscard]] durable::Settlement settlement_for(const durable::Message& reply, const durable::Parcel& parcel,
                                                 const config::Rules& rules, Random& random);

}  // namespace ballast::sidecar
