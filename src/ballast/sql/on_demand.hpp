#pragma once

#include <atomic>
#include <string>

#include <dlfcn.h>

#include "ballast/sql/connection.hpp"

namespace ballast::sql {

/// A function of a shared library that is loaded when it is first called. libpq and libcurl bring thirty
/// others with them, which would double the memory of a process that uses neither.
template <class Function>
class OnDemand {
 public:
  constexpr OnDemand(const char* library, const char* name) : library_{library}, name_{name} {}

  /// Throws `Error` if the library is not installed.
  auto operator()(auto... arguments) const { return address()(arguments...); }

  [[nodiscard]] Function* address() const {
    if (Function* known = address_.load(std::memory_order_acquire)) return known;
    void* const library = ::dlopen(library_, RTLD_LAZY);
    void* const symbol = library != nullptr ? ::dlsym(library, name_) : nullptr;
    if (symbol == nullptr) {
      throw Error{Error::Kind::unusable,
                  std::string{"it needs "} + library_ + ", which cannot be loaded; install it"};
    }
    return address_ = reinterpret_cast<Function*>(symbol);
  }

 private:
  const char* library_;
  const char* name_;
  mutable std::atomic<Function*> address_{nullptr};
};

}  // namespace ballast::sql

/// Declares one under the function's own name, which it hides in that namespace.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
#define BALLAST_ON_DEMAND(library, name) \
  inline constinit ::ballast::sql::OnDemand<decltype(::name)> name { library, #name }
// NOLINTEND(bugprone-macro-parentheses)
