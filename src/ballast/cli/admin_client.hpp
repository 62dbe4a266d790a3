#pragma once

#include <optional>
#include <string>

#include <boost/json/value.hpp>

#include "ballast/cli/commands.hpp"
#include "ballast/http/fetch.hpp"

namespace ballast::cli {

/// Talks to a running sidecar's admin port.
class AdminClient {
 public:
  /// Makes a document readable. It throws if that is not shaped as it expects.
  using Report = std::string (*)(const boost::json::value&);

  /// Nothing if the options are wrong, which it has then said on standard error.
  [[nodiscard]] static std::optional<AdminClient> make(const AdminOptions& options);

  /// The service whose sidecar is meant, if the options tell.
  [[nodiscard]] const std::optional<std::string>& service() const { return service_; }

  /// Sends the request, prints the answer, and returns the exit status.
  [[nodiscard]] int show(http::Fetch::Request request, Report report) const;

 private:
  [[nodiscard]] http::Fetch::Reply ask(http::Fetch::Request request) const;

  config::Address address_;
  std::optional<std::string> service_;
  bool json_ = false;
};

}  // namespace ballast::cli
