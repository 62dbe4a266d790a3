#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include <boost/json/value.hpp>

#include "ballast/durable/leases/etcd_cluster.hpp"

namespace ballast::durable {

class EtcdError : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    unavailable,  ///< Another member, or a later try, may do better.
    not_found,    ///< Of one of etcd's leases.
    refused,      ///< The credentials, the certificates or the address are wrong.
  };

  EtcdError(Kind kind, const std::string& message) : std::runtime_error{message}, kind_{kind} {}

  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

/// Calls etcd's JSON gateway, and stays with one member for as long as that answers.
class EtcdGateway {
 public:
  EtcdGateway(EtcdCluster cluster, Duration patience);

  /// `method` is such as "kv/range". Each member is tried in turn, so the request must bear being repeated.
  /// Throws `EtcdError`.
  boost::json::value call(std::string_view method, const boost::json::value& request);

 private:
  [[nodiscard]] boost::json::value call_member(std::string_view method, const boost::json::value& request);
  [[nodiscard]] boost::json::value post(std::string_view method, const boost::json::value& request);

  const EtcdCluster cluster_;
  std::unique_ptr<void, void (*)(void*)> curl_;
  std::size_t member_ = 0;
  /// What etcd gave in return for the password.
  std::string pass_;
};

// The gateway writes bytes in Base64 and integers as strings, and leaves out what is empty, zero or false.

[[nodiscard]] std::string to_base64(std::string_view bytes);
[[nodiscard]] std::string bytes_at(const boost::json::value& message, std::string_view field);
[[nodiscard]] std::int64_t integer_at(const boost::json::value& message, std::string_view field);

}  // namespace ballast::durable
