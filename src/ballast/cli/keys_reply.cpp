#include "ballast/cli/keys_reply.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include "ballast/config/http.hpp"
#include "ballast/http/head.hpp"
#include "ballast/http/status.hpp"

namespace ballast::cli {
namespace {

constexpr std::size_t largest_body_file_mib = 16;

config::Parsed<durable::Message::Fields::value_type> field_in(std::string_view line) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return std::unexpected{"write it as 'Name: value'"};
  const auto name = config::parse_header_name(line.substr(0, colon));
  const auto value = config::parse_line(config::trimmed(line.substr(colon + 1)));
  if (!name || !value) return std::unexpected{name ? value.error() : name.error()};
  return std::pair{*name, *value};
}

config::Parsed<std::string> content_of(const std::string& path) {
  constexpr std::size_t limit = largest_body_file_mib << 20U;
  std::string content(limit + 1, '\0');
  std::ifstream file{path, std::ios::binary};
  file.read(content.data(), std::ssize(content));
  if (file) return std::unexpected{fmt::format("it is over {} MiB", largest_body_file_mib)};
  if (!file.eof()) return std::unexpected{std::generic_category().message(errno)};
  content.resize(static_cast<std::size_t>(file.gcount()));
  return content;
}

auto fault_in(std::string_view option, std::string_view given, std::string_view fault) {
  return std::unexpected{fmt::format("{} {}: {}", option, config::shown(given), fault)};
}

}  // namespace

config::Parsed<std::optional<durable::Message>> reply_for(const KeysOptions::Settlement& options) {
  if (options.free) return std::nullopt;
  if (!options.status) {
    return std::unexpected{
        "say what happened: --free if the request did not run, or --status and the reply if it did"};
  }
  const auto status = config::parse_status(*options.status);
  if (!status) return fault_in("--status", *options.status, status.error());
  durable::Message reply{
      .line = std::string{http::phrase_of(*status)}, .status = *status, .body = options.body};
  for (const std::string& line : options.headers) {
    auto field = field_in(line);
    if (!field) return fault_in("--header", line, field.error());
    reply.fields.push_back(std::move(*field));
  }
  if (std::error_code ignored;
      options.body.starts_with('@') && std::filesystem::exists(options.body.substr(1), ignored))
    return fault_in("--body", options.body, "it would be kept as that very text; use --body-file");
  if (options.body_file) {
    auto content = content_of(*options.body_file);
    if (!content) return fault_in("--body-file", *options.body_file, content.error());
    reply.body = std::move(*content);
  }
  if (!reply.body.empty() && !http::status_allows_body(*status)) {
    return fault_in("--status", *options.status, "such a reply has no body");
  }
  return reply;
}

}  // namespace ballast::cli
