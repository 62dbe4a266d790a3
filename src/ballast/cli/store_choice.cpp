#include "ballast/cli/store_choice.hpp"

#include <filesystem>
#include <stdexcept>

#include <fmt/format.h>

#include "ballast/cli/commands.hpp"
#include "ballast/durable/schema.hpp"

namespace ballast::cli {
namespace {

/// A search may read a whole table.
constexpr Duration operators_patience = std::chrono::seconds{30};

bool is_absent_file(std::string_view location) {
  constexpr std::string_view scheme = "sqlite:";
  std::error_code denied;  // opening the file will say so
  return location.starts_with(scheme) && !std::filesystem::exists(location.substr(scheme.size()), denied) &&
         !denied;
}

std::optional<StoreChoice> store_of_file(const std::string& path) {
  if (path.starts_with("sqlite:") || path.contains("://") || path.ends_with(".db")) {
    complain("FILE is a sidecar's file; name a store with --store, as in --store sqlite:orders.db");
    return std::nullopt;
  }
  const std::optional<config::File> file = load_or_complain(path);
  if (file && file->store) return StoreChoice{.location = *file->store, .file = file};
  complain(file ? path + " has no `store`" : "the store can also be named without the file, by --store URL");
  return std::nullopt;
}

std::optional<StoreChoice> store_at(std::string_view url, config::StoreUse use) {
  const auto location = config::parse_store(url, use);
  if (location) return StoreChoice{.location = *location};
  complain("--store: " + location.error());
  return std::nullopt;
}

}  // namespace

std::optional<StoreChoice> choose_store(const StoreOptions& options, IfAbsent if_absent,
                                        config::StoreUse use) {
  if (options.file.has_value() == options.store.has_value()) {
    complain("name the store, either with --file and a sidecar's file, or with --store and its URL");
    return std::nullopt;
  }
  auto choice = options.file ? store_of_file(*options.file) : store_at(*options.store, use);
  if (choice && if_absent == IfAbsent::refuse && is_absent_file(choice->location)) {
    complain(fmt::format("{} does not exist. {}", sql::shown(choice->location),
                         options.file ? "A sidecar creates it when it first runs" : "Is the path right?"));
    return std::nullopt;
  }
  return choice;
}

std::unique_ptr<sql::Connection> connect(const StoreChoice& choice) {
  try {
    auto connection = sql::open(choice.location, operators_patience);
    if (durable::schema_version(*connection) == 0) {
      throw sql::Error{sql::Error::Kind::unusable,
                       "it has none of Ballast's tables, so no sidecar has used it"};
    }
    durable::install_schema(*connection);
    return connection;
  } catch (const sql::Error& error) {
    throw std::runtime_error{fmt::format("cannot use {}: {}", sql::shown(choice.location), error.what())};
  }
}

}  // namespace ballast::cli
