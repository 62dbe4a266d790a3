#include "ballast/config/locations.hpp"

#include "ballast/config/slips.hpp"

namespace ballast::config {
namespace {

Parsed<std::string> parse_sqlite(std::string_view path, const std::filesystem::path& folder) {
  if (path.starts_with("//")) {
    path.remove_prefix(2);
    if (!path.starts_with('/')) {
      return std::unexpected{
          "after `sqlite://`, a name could be a host or a file; write `sqlite:NAME` for a relative path, or "
          "`sqlite:/FOLDER/NAME` for an absolute one"};
    }
  }
  if (path.contains(":memory:") || path.contains("mode=memory")) {
    return std::unexpected{
        "a store in memory forgets at each restart what has run; name a file, as in `sqlite:orders.db`"};
  }
  if (path.empty() || path.ends_with('/') || path.starts_with("file:") || path.contains('?'))
    return std::unexpected{"write the path of a file, without options, as in `sqlite:orders.db`"};
  if (auto typed = parse_file_path(path); !typed) return typed;
  return "sqlite:" + resolved(path, folder);
}

Parsed<std::string> parse_server(const std::string& scheme, std::string_view rest) {
  if (!rest.starts_with("//") || rest.contains(' '))
    return std::unexpected{"write a URL without spaces, as in `" + scheme + "://HOST:PORT`"};
  return scheme + ":" + std::string{rest};
}

}  // namespace

Parsed<std::string> parse_file_path(std::string_view text) {
  if (text.starts_with('~')) return std::unexpected{"`~` is not expanded; write ${HOME}, or the whole path"};
  if (text.starts_with('$')) return std::unexpected{std::string{braces_for_variables}};
  return parse_line(text);
}

std::string resolved(std::string_view path, const std::filesystem::path& folder) {
  return std::filesystem::absolute(folder / path).string();
}

Parsed<std::string> parse_store(std::string_view text, StoreUse use, const std::filesystem::path& folder,
                                bool from_environment) {
  text = trimmed(text);
  if (auto line = parse_line(text); !line) return line;
  const auto colon = text.find(':');
  const bool has_scheme = colon != std::string_view::npos;
  const std::string scheme = has_scheme ? lower_case(text.substr(0, colon)) : "";
  const std::string_view rest = has_scheme ? trimmed(text.substr(colon + 1)) : "";
  if (scheme == "sqlite") return parse_sqlite(rest, folder);

  const bool is_etcd = scheme == "etcd" || scheme == "etcds";
  if (is_etcd && use != StoreUse::leases)
    return std::unexpected{"etcd serves only leases; write `sqlite:PATH` or `postgres://USER@HOST/DATABASE`"};
  if (password_start(text) && !from_environment) {
    return std::unexpected{
        std::string{"it holds a password, which anyone who sees the file or the command could read; "} +
        "remove it, and set " + (is_etcd ? "it in the environment" : "the environment variable PGPASSWORD")};
  }
  if (is_etcd || scheme == "postgres" || scheme == "postgresql") return parse_server(scheme, rest);
  return std::unexpected{std::string{"write `sqlite:PATH` or `postgres://USER@HOST/DATABASE`"} +
                         (use == StoreUse::leases ? ", or `etcd://HOST:PORT` (`etcds://` for TLS)" : "")};
}

}  // namespace ballast::config
