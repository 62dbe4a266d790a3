#pragma once

#include "ballast/config/model.hpp"
#include "ballast/core/random.hpp"
#include "ballast/durable/queue/delivery.hpp"

namespace ballast::sidecar {

/// What becomes of an entry whose delivery got this reply. One that never began has the status zero.
[[nodiscard]] durable::Settlement settlement_for(const durable::Message& reply, const durable::Parcel& parcel,
                                                 const config::Rules& rules, Random& random);

}  // namespace ballast::sidecar
