#include "ballast/demo/middle_service.hpp"

namespace ballast::demo {
namespace {

class PassedOnReply final : public http::Handler {
 public:
  PassedOnReply(http::ServerStream& stream, Client& next)
      : stream_{stream},
        call_{next, stock_request(stream.request().value_of("baggage")),
              [this](const http::Fetch::Result& reply) {
                status_ = reply ? reply->head->status : 502;
                stream_.wake();
              }} {}

  std::optional<Instant> advance(Instant /*now*/) override {
    if (stream_.caller_left()) return std::nullopt;
    if (!status_) return never;
    http::answer(stream_, *status_, {}, {});
    return std::nullopt;
  }

 private:
  http::ServerStream& stream_;
  std::optional<unsigned> status_;
  Client::Call call_;
};

}  // namespace

std::unique_ptr<http::Handler> MiddleService::serve(http::ServerStream& stream) {
  return std::make_unique<PassedOnReply>(stream, next_);
}

}  // namespace ballast::demo
