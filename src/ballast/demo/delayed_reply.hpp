#pragma once

#include "ballast/http/service.hpp"

namespace ballast::demo {

class DelayedReply final : public http::Handler {
 public:
  DelayedReply(http::ServerStream& stream, unsigned status, Instant due)
      : stream_{stream}, status_{status}, due_{due} {}

  std::optional<Instant> advance(Instant now) override {
    if (stream_.caller_left()) return std::nullopt;
    if (now < due_) return due_;
    http::answer(stream_, status_, {}, status_ == 200 ? R"({"ok": true})" : "");
    return std::nullopt;
  }

 private:
  http::ServerStream& stream_;
  unsigned status_;
  Instant due_;
};

}  // namespace ballast::demo
