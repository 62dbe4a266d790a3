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

  // For etcd's own leases, by their numbers. These throw too.
  [[nodiscard]] std::int64_t grant(Duration ttl);
  /// False if it has ended.
  [[nodiscard]] bool keep_alive(std::int64_t lease);
  /// Negative if it has ended.
  [[nodiscard]] std::chrono::seconds time_left(std::int64_t lease);
  void revoke(std::int64_t lease);

 private:
  boost::json::value call_on_lease(std::string_view method, std::int64_t lease);
  [[nodiscard]] boost::json::value call_member(std::string_view method, const boost::json::value& request);
  [[nodiscard]] boost::json::value post(std::string_view method, const boost::json::value& request);

  const EtcdCluster cluster_;
  std::unique_ptr<void, void (*)(void*)> curl_;
  std::size_t member_ = 0;
  /// What etcd gave in return for the password.
  std::string pass_;
};

/// Turns what `work` throws into a failure.
template <class Work>
std::invoke_result_t<Work&> answer_of(Work work) {
  try {
    return work();
  } catch (const EtcdError& error) {
    return std::unexpected{
        Failure{.message = error.what(), .permanent = error.kind() == EtcdError::Kind::refused}};
  } catch (const std::exception&) {
    return std::unexpected{
        Failure{.message = "etcd's reply is not understood. Does something else write keys under ballast/?",
                .permanent = true}};
  }
}

// The gateway writes bytes in Base64 and integers as strings, and leaves out what is empty, zero or false.

[[nodiscard]] std::string to_base64(std::string_view bytes);
[[nodiscard]] std::string bytes_at(const boost::json::value& message, std::string_view field);
[[nodiscard]] std::int64_t integer_at(const boost::json::value& message, std::string_view field);

}  // namespace ballast::durable
