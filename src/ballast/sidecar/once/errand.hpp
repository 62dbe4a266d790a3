#pragma once

#include <cstdint>
#include <optional>

#include "ballast/durable/message.hpp"
#include "ballast/http/stream.hpp"

namespace ballast::sidecar {

/// A request without its body and trailers, as it is stored.
[[nodiscard]] durable::Message message_of_request(const http::Head& request);

/// Views of stored fields.
[[nodiscard]] std::vector<http::Field> fields_of(const durable::Message::Fields& stored);

/// A request in memory that needs no connection. Any handler can serve it, and its reply is collected.
class Errand final : public http::ServerStream, Pinned {
 public:
  /// `owner` is woken when the handler should be advanced. `request` must outlive the errand. The handler is
  /// held back while more than `reply_limit` bytes of its reply are not taken.
  Errand(net::Watcher& owner, const durable::Message& request, const net::Ip& peer, std::size_t reply_limit);

  // For the owner:

  /// Makes it come with this certificate, which must outlive it.
  void present(const net::Certificate& certificate) { certificate_ = &certificate; }
  /// The handler will see that its caller has left.
  void abandon() { abandoned_ = true; }
  /// What has come of it. Its status is zero until it has begun.
  [[nodiscard]] durable::Message& reply() { return reply_; }
  [[nodiscard]] std::optional<std::uint64_t> declared_length() const { return declared_length_; }
  [[nodiscard]] bool is_whole() const { return whole_; }

  // For the handler:
  void wake() override { owner_.wake(); }
  http::Head& request() override { return head_; }
  const net::Ip& peer() override { return peer_; }
  [[nodiscard]] const net::Certificate* certificate() const override { return certificate_; }
  [[nodiscard]] bool caller_left() const override { return abandoned_; }
  [[nodiscard]] bool awaits_continue() const override { return false; }
  http::Piece read() override;
  void inform(const http::Head& /*interim*/) override {}
  void respond(const http::Head& reply, http::Fields extra) override;
  void write(std::string_view data) override { reply_.body.append(data); }
  void finish(http::Fields trailers) override;
  [[nodiscard]] bool congested() const override { return reply_.body.size() > reply_limit_; }

 private:
  net::Watcher& owner_;
  const net::Ip peer_;
  const net::Certificate* certificate_ = nullptr;
  const std::size_t reply_limit_;
  http::Head head_;
  std::string_view unread_;
  std::vector<http::Field> trailers_;
  durable::Message reply_;
  std::optional<std::uint64_t> declared_length_;
  bool whole_ = false;
  bool abandoned_ = false;
};

}  // namespace ballast::sidecar
