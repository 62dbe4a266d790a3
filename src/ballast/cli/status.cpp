#include <filesystem>

#include "ballast/cli/admin_client.hpp"
#include "ballast/cli/report.hpp"
#include "ballast/config/load.hpp"

namespace ballast::cli {

int status(AdminOptions options) {
  std::error_code ignored;
  if (options.file && config::parse_address(*options.file) &&
      !std::filesystem::exists(*options.file, ignored)) {
    options.admin.swap(options.file);
  }
  const auto client = AdminClient::make(options);
  return client ? client->show({.target = "/api/status"}, status_report) : exit_misuse;
}

}  // namespace ballast::cli
