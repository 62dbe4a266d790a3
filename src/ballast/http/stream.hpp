#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "ballast/http/head.hpp"
#include "ballast/net/address.hpp"
#include "ballast/net/failure.hpp"
#include "ballast/net/tls/certificate.hpp"
#include "ballast/net/watcher.hpp"

// The two sides of an exchange, whatever the protocol: a head, then a body and trailers, independently
// in each direction. No call blocks or calls back. Whoever finds nothing to do is woken when there may be.

namespace ballast::http {

/// The next part of an incoming body. Its views last until the next read, or the return to the loop.
struct Piece {
  enum class Kind : std::uint8_t { pending, data, end, broken };

  Kind kind = Kind::pending;
  std::string_view data{};
  Fields trailers{};
};

class Stream {
 public:
  [[nodiscard]] virtual Piece read() = 0;

  virtual void write(std::string_view data) = 0;
  virtual void finish(Fields trailers) = 0;

  /// Writes still succeed, but a writer that does not wait now fills memory.
  [[nodiscard]] virtual bool congested() const = 0;

 protected:
  ~Stream() = default;
};

/// Ours to answer. Waking it runs its handler. What is written leaves when the handler returns.
class ServerStream : public Stream, public net::Watcher {
 public:
  [[nodiscard]] virtual Head& request() = 0;

  /// Where the caller connected from.
  [[nodiscard]] virtual const net::Ip& peer() = 0;
  /// The caller's verified certificate, or null.
  [[nodiscard]] virtual const net::Certificate* certificate() const { return nullptr; }

  /// The caller has closed its sending side, or the connection has broken.
  [[nodiscard]] virtual bool caller_left() const = 0;

  /// The caller holds its body back until it gets 100 Continue.
  [[nodiscard]] virtual bool awaits_continue() const = 0;

  /// What flow control holds back of the reply. While that falls, a congested caller is still reading.
  [[nodiscard]] virtual std::size_t held_back() const { return 0; }

  /// Sends a 1xx reply, if the caller can take one.
  virtual void inform(const Head& interim) = 0;

  /// Starts the reply, with `extra` fields after its own. `finish` must follow even without a body.
  virtual void respond(const Head& reply, Fields extra) = 0;

 protected:
  ~ServerStream() = default;
};

/// Ours to ask. Letting go of it before the exchange is whole cancels it.
class ClientStream : public Stream {
 public:
  enum class State : std::uint8_t {
    connecting,
    open,
    // No reply will come:
    unreachable,  ///< The server has read nothing, even if a part of the request has been sent.
    out_of_resources,
    stale,  ///< A reused connection closed before any byte of a reply.
    lost,
    malformed,
  };

  struct Release {
    void operator()(ClientStream* stream) const { stream->release(); }
  };

  [[nodiscard]] virtual State state() const = 0;

  /// Why no reply will come, if more is known than the state says.
  [[nodiscard]] virtual const net::Failure& failure() const = 0;

  /// Starts the request once the stream is open. `finish` must follow even without a body.
  virtual void send(const Head& request, Fields extra) = 0;
  virtual void flush() = 0;
  /// Cheaper, but lost if the stream is let go of before the loop next waits.
  virtual void flush_soon() = 0;

  /// Whether any byte of the request has left this process.
  [[nodiscard]] virtual bool has_sent() const = 0;

  /// The peer takes no more of the request, though its reply may still be there to read.
  [[nodiscard]] virtual bool stopped_listening() const = 0;

  /// The next head, interim or final. Null if there is none yet, or if the state now says that none comes.
  [[nodiscard]] virtual HeadPtr receive() = 0;

 protected:
  ~ClientStream() = default;

 private:
  virtual void release() = 0;
};

using ClientStreamPtr = std::unique_ptr<ClientStream, ClientStream::Release>;

}  // namespace ballast::http
