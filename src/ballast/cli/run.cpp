#include "ballast/sidecar/run.hpp"

#include "ballast/cli/commands.hpp"
#include "ballast/net/tls/pem_file.hpp"
#include "ballast/sidecar/members/keyring.hpp"

namespace ballast::cli {

int run(const std::string& path) {
  std::optional<config::File> file = load_or_complain(path);
  if (!file) return exit_misuse;
  try {
    return sidecar::run(path, std::move(*file));
  } catch (const net::TlsError& error) {
    complain(error.what());
    return exit_misuse;
  } catch (const sidecar::KeyringError& error) {
    complain(error.what());
    return exit_misuse;
  }
}

}  // namespace ballast::cli
