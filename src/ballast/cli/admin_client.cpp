#include "ballast/cli/admin_client.hpp"

#include <stdexcept>

#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "ballast/cli/cells.hpp"
#include "ballast/config/load.hpp"

namespace ballast::cli {
namespace {

constexpr Duration patience = std::chrono::seconds{3};

/// What a sidecar said: an error, or else a document.
struct Answer {
  std::optional<std::string> error{};
  std::string service{};
  std::string report{};
};

/// Nothing if the reply is no sidecar's.
std::optional<Answer> understand(const http::Fetch::Reply& reply, AdminClient::Report report) {
  try {
    const boost::json::value document = boost::json::parse(reply.body);
    if (reply.head->status != 200) return Answer{.error = cell::text(document.at("error"))};
    return Answer{.service = cell::text(document.at("service")), .report = report(document)};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<AdminClient> AdminClient::make(const AdminOptions& options) {
  std::optional<config::File> file = options.file ? load_or_complain(*options.file) : config::File{};
  if (!file) return std::nullopt;
  if (options.admin) {
    const auto address = config::parse_address(*options.admin);
    if (!address) {
      complain("--admin: " + address.error());
      return std::nullopt;
    }
    file->admin = *address;
  }
  if (!file->admin)
    throw std::runtime_error{*options.file + " turns `admin` off, so there is nothing to ask"};

  AdminClient client;
  client.address_ = *file->admin;
  if (options.file) client.service_ = file->service;
  client.json_ = options.json;
  return client;
}

http::Fetch::Reply AdminClient::ask(http::Fetch::Request request) const {
  net::Loop loop;
  http::Pool pool{loop, address_.host, address_.port};
  request.timeout = patience;
  const bool is_order = request.method == "POST";
  http::Fetch::Result result;
  const http::Fetch fetch{loop, pool, std::move(request), [&](http::Fetch::Result outcome) {
                            result = std::move(outcome);
                            loop.stop();
                          }};
  loop.run();
  if (result) return std::move(*result);
  const bool in_doubt = is_order && result.error() != http::Fetch::Error::unreachable;
  throw std::runtime_error{fmt::format("no sidecar answers at {}: {}. {}", to_string(address_),
                                       describe(result.error()),
                                       in_doubt ? "The order may have arrived; list the overrides to see"
                                                : "Is it running, with this `admin`?")};
}

int AdminClient::show(http::Fetch::Request request, Report report) const {
  const http::Fetch::Reply reply = ask(std::move(request));
  const unsigned status = reply.head->status;
  const std::optional<Answer> answer = understand(reply, report);
  if (!answer) {
    throw std::runtime_error{
        fmt::format("{} is not a sidecar's admin address: it answered {}, not as one would",
                    to_string(address_), status)};
  }
  if (answer->error) {
    complain(*answer->error);
    return status == 413 || status == 422 ? exit_misuse : exit_failure;
  }
  // A sidecar that finds the default admin port busy goes without, and then another one answers there.
  if (service_ && answer->service != *service_) {
    throw std::runtime_error{fmt::format("the sidecar at {} is for {}, not for {}; give each its own `admin`",
                                         to_string(address_), answer->service, *service_)};
  }
  print(json_ ? reply.body : answer->report);
  return exit_fine;
}

}  // namespace ballast::cli
