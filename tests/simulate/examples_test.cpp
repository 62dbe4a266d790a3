#include <filesystem>
#include <set>

#include "ballast/config/load.hpp"
#include "support.hpp"

namespace ballast::tools::simulate {
namespace {

TEST(Examples, MeetTheirExpectations) {
  const std::filesystem::directory_iterator folder{BALLAST_SOURCE "/examples/scenarios"};
  const std::set<std::filesystem::path> paths{begin(folder), end(folder)};
  EXPECT_GE(paths.size(), 6U);
  for (const auto& path : paths) {
    SCOPED_TRACE(path);
    expect_to_hold(Played{load(path)});
  }
}

TEST(Examples, TheFirstOfTheManualMeetsItsExpectations) {
  const std::string manual = config::read_text(BALLAST_SOURCE "/docs/simulate.md").value();
  const std::size_t start = manual.find('\n', manual.find("```yaml"));
  expect_to_hold(manual.substr(start, manual.find("```", start) - start).c_str());
}

}  // namespace
}  // namespace ballast::tools::simulate
