#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "ballast/core/pinned.hpp"
#include "ballast/core/time.hpp"
#include "ballast/http/stream.hpp"

namespace ballast::http {

/// Counts as one user of something on the same thread, for as long as it lasts.
class Use {
 public:
  Use() = default;
  explicit Use(std::size_t& users) : users_{&++users} {}

 private:
  struct End {
    void operator()(std::size_t* users) const { --*users; }
  };

  std::unique_ptr<std::size_t, End> users_;
};

/// Works on one request, a step at a time.
class Handler : Pinned {
 public:
  virtual ~Handler() = default;

  /// Does all that can be done now. Returns when to come back at the latest, which may be `never`, or
  /// nothing once it has ended. If it ends before its reply does, the caller sees a transport error.
  [[nodiscard]] virtual std::optional<Instant> advance(Instant now) = 0;

  /// Holds `use` until the rest of the handler has been destroyed.
  void keep(Use use) { use_ = std::move(use); }

 private:
  Use use_;
};

/// Why a request could not be read.
struct Rejection {
  unsigned status = 400;
  std::string_view why{};
};

/// Answers the requests that come to one address, on one loop.
class Service {
 public:
  /// Answers at once and returns null, or returns a handler, which is then advanced.
  [[nodiscard]] virtual std::unique_ptr<Handler> serve(ServerStream& stream) = 0;

  /// Answers what is not a request, at once. The connection closes afterwards.
  virtual void reject(ServerStream& stream, const Rejection& rejection);

 protected:
  ~Service() = default;
};

/// Sends a whole reply.
void answer(ServerStream& stream, unsigned status, Fields fields, std::string_view body);

}  // namespace ballast::http
