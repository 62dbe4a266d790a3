#include "ballast/cli/import.hpp"

#include <iostream>

#include <boost/json.hpp>

#include "ballast/cli/commands.hpp"
#include "ballast/config/text.hpp"
#include "ballast/tools/import/resilience4j.hpp"

namespace ballast::cli {

int import_resilience4j(const ImportOptions& options) {
  const auto text = config::read_text(options.file);
  if (!text) return refuse_files({text.error()});
  const auto imported = tools::importing::from_resilience4j(*text, options.file, options.profiles);
  if (!imported) return refuse_files(imported.error());

  const std::string file = config::visible(options.file);
  if (options.json) {
    boost::json::array notes;
    for (const auto& [line, kind, message] : imported->notes) {
      notes.emplace_back(
          boost::json::object{{"file", file}, {"line", line}, {"kind", name_of(kind)}, {"message", message}});
    }
    print(boost::json::serialize(boost::json::object{{"yaml", imported->yaml}, {"notes", std::move(notes)}}) +
          "\n");
    return exit_fine;
  }
  print(imported->yaml);
  for (const auto& [line, kind, message] : imported->notes)
    std::cerr << file << ':' << line << ": " << name_of(kind) << ": " << message << '\n';
  return exit_fine;
}

}  // namespace ballast::cli
