#include "ballast/sidecar/faults/streams.hpp"

#include <algorithm>
#include <string>

#include "ballast/http/status.hpp"
#include "ballast/sidecar/faults/faulty_stream.hpp"

namespace ballast::sidecar::faults {
namespace {

using FaultKind = config::Fault::Kind;

net::Failure failure_for(FaultKind kind) {
  using Cause = net::Failure::Kind;
  switch (kind) {
    case FaultKind::refused: return {.kind = Cause::no_connection, .why = "connection refused"};
    case FaultKind::unknown_host: return {.kind = Cause::unknown_host, .why = "the name has no address"};
    case FaultKind::expired_certificate:
      return {.kind = Cause::tls_certificate, .why = "the server's certificate has expired"};
    default: return {};
  }
}

/// Stands in for the endpoint, which sees nothing.
class DeadEnd final : public FaultyStream {
 public:
  using FaultyStream::FaultyStream;

  State state() const override {
    if (fault().kind == FaultKind::lost_zone && !is_lifted()) return State::connecting;
    if (fault().kind >= FaultKind::refused) return State::unreachable;
    const bool is_reset =
        fault().kind == FaultKind::reset || (fault().kind == FaultKind::black_hole && is_lifted());
    return sent_ && is_reset ? State::lost : State::open;
  }
  const net::Failure& failure() const override { return failure_; }

  void send(const http::Head& /*request*/, http::Fields /*extra*/) override {
    sent_ = true;
    wake_by(now());
  }
  void write(std::string_view /*data*/) override {}
  void finish(http::Fields /*trailers*/) override {}
  void flush() override {}
  void flush_soon() override {}
  bool congested() const override { return false; }
  bool has_sent() const override { return sent_; }
  bool stopped_listening() const override { return false; }

  http::HeadPtr receive() override {
    if (fault().kind != FaultKind::error || !sent_ || std::exchange(answered_, true)) return nullptr;
    http::HeadPtr head = http::make_head();
    head->status = fault().status;
    head->phrase = http::phrase_of(head->status);
    head->length = 0;
    return head;
  }
  http::Piece read() override { return {.kind = http::Piece::Kind::end}; }

 private:
  const net::Failure failure_ = failure_for(fault().kind);
  bool sent_ = false;
  bool answered_ = false;
};

/// Lets the request through, and meddles with the reply.
class Meddler final : public FaultyStream {
 public:
  Meddler(net::Loop& loop, net::Watcher& user, std::shared_ptr<Injected> injected, http::ClientStreamPtr real)
      : FaultyStream{loop, user, std::move(injected)}, real_{std::move(real)} {}

  State state() const override { return lost_ ? State::lost : real_->state(); }
  const net::Failure& failure() const override { return real_->failure(); }

  void send(const http::Head& request, http::Fields extra) override { real_->send(request, extra); }
  void write(std::string_view data) override { real_->write(data); }
  void finish(http::Fields trailers) override { real_->finish(trailers); }
  void flush() override { real_->flush(); }
  void flush_soon() override { real_->flush_soon(); }
  bool congested() const override { return real_->congested(); }
  bool has_sent() const override { return real_->has_sent(); }
  bool stopped_listening() const override { return real_->stopped_listening(); }

  http::HeadPtr receive() override {
    if (!held_) {
      http::HeadPtr head = real_->receive();
      if (!head || head->is_interim()) return head;
      held_ = std::move(head);
      due_ = after(now(), fault().by);
      lost_ = fault().kind == FaultKind::lost_reply && !is_lifted();
    }
    if (lost_) return nullptr;
    if (now() >= due_ || is_lifted()) return std::move(held_);
    wake_by(due_);
    return nullptr;
  }

  http::Piece read() override {
    if (fault().kind != FaultKind::slow_body) return real_->read();
    if (unread_.empty()) {
      const http::Piece piece = real_->read();
      if (piece.kind != http::Piece::Kind::data || piece.data.empty()) return piece;
      unread_ = body_ = piece.data;
      due_ = after(now(), time_for(next_drip()));
    }
    if (now() < due_ && !is_lifted()) {
      wake_by(due_);
      return {};
    }
    const std::string_view drip = is_lifted() ? unread_ : next_drip();
    unread_.remove_prefix(drip.size());
    due_ = after(now(), time_for(next_drip()));
    return {.kind = http::Piece::Kind::data, .data = drip};
  }

 private:
  [[nodiscard]] std::string_view next_drip() const {
    constexpr std::size_t drips_a_second = 20;
    return unread_.substr(0, std::max<std::size_t>(fault().bytes_per_second / drips_a_second, 1));
  }
  [[nodiscard]] Duration time_for(std::string_view bytes) const {
    return scaled(std::chrono::seconds{1},
                  static_cast<double>(bytes.size()) / static_cast<double>(fault().bytes_per_second));
  }

  http::ClientStreamPtr real_;
  http::HeadPtr held_;
  Instant due_{};  // of the head, and then of the next drip
  bool lost_ = false;
  std::string body_;
  std::string_view unread_;
};

}  // namespace

http::ClientStreamPtr open(net::Loop& loop, net::Watcher& watcher, std::shared_ptr<Injected> injected,
                           const std::function<http::ClientStreamPtr()>& open_real) {
  if (!injected) return open_real();
  if (injected->fault.kind >= FaultKind::error)
    return http::ClientStreamPtr{new DeadEnd{loop, watcher, std::move(injected)}};
  return http::ClientStreamPtr{new Meddler{loop, watcher, std::move(injected), open_real()}};
}

}  // namespace ballast::sidecar::faults
