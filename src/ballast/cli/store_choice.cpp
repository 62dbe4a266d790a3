#include "ballast/cli/store_choice.hpp"

#include <filesystem>
#include <stdexcept>

#include <fmt/format.h>

#include "ballast/cli/commands.hpp"
#include "ballast/durable/schema.hpp"

namespace ballast::cli {
namespace {

bool is_absent_file(std::string_view location) {
  constexpr std::string_view scheme = "sqlite:";
  std::error_code denied;  // opening the file will say so
  return location.starts_with(scheme) && !std::filesystem::exists(location.substr(scheme.size()), denied) &&
         !denied;
}

}  // namespace

std::optional<StoreChoice> choose_store(const StoreOptions& options, IfAbsent if_absent) {
  if (options.file.has_value() == options.store.has_value()) {
    complain("name the store, either with --file and a sidecar's file, or with --store and its URL");
    return std::nullopt;
  }
  StoreChoice choice{.location = options.store.value_or("")};
  if (options.file) {
    choice.file = load_or_complain(*options.file);
    if (!choice.file) return std::nullopt;
    if (!choice.file->store) {
      complain(*options.file + " has no `store`");
      return std::nullopt;
    }
    choice.location = *choice.file->store;
  }
  if (if_absent == IfAbsent::refuse && is_absent_file(choice.location)) {
    complain(fmt::format("{} does not exist. {}", sql::shown(choice.location),
                         options.file ? "A sidecar creates it when it first runs" : "Is the path right?"));
    return std::nullopt;
  }
  return choice;
}

std::unique_ptr<sql::Connection> connect(const StoreChoice& choice) {
  try {
    auto connection = sql::open(choice.location);
    durable::install_schema(*connection);
    return connection;
  } catch (const sql::Error& error) {
    throw std::runtime_error{fmt::format("cannot use {}: {}", sql::shown(choice.location), error.what())};
  }
}

}  // namespace ballast::cli
