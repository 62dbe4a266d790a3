#pragma once

#include <memory>
#include <string_view>

#include "ballast/durable/queue/entry.hpp"
#include "ballast/sidecar/proxy/proxy.hpp"

// What callers hear of a queued request: in the first reply, and at its Location.

namespace ballast::sidecar {

inline constexpr std::string_view queued_kind = "queued";

/// For an entry whose Location is given out on this dependency's listener.
[[nodiscard]] durable::Digest new_entry_id(const Dependency& listener);

/// Tells the caller where its request is: 202, unless it is a repeat of one that is undeliverable.
[[nodiscard]] durable::Message receipt_for(const durable::Entry& entry);

/// Whether it asks for a Location that a queue on this sidecar's store may have given out.
[[nodiscard]] bool asks_for_entry(const http::Head& request, Proxy& proxy);

/// As `Proxy::serve`, for such a request.
[[nodiscard]] std::unique_ptr<http::Handler> serve_entry(Proxy& proxy, http::ServerStream& caller);

}  // namespace ballast::sidecar
