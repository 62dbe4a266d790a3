#pragma once

#include "ballast/durable/store.hpp"

namespace ballast::durable {

/// Removes or archives a few hundred rows of each kind that have expired, whoever wrote them. Returns whether
/// more are waiting.
bool sweep(sql::Connection& connection);

/// Has the store sweep about every `interval` until it closes. A backlog gets at most a fifth of its time.
void keep_swept(Store& store, Duration interval = std::chrono::seconds{10});

}  // namespace ballast::durable
