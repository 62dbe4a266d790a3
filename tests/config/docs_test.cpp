// The manual says what the loader does.

#include <filesystem>
#include <fstream>
#include <sstream>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ballast/config/keys.hpp"
#include "samples.hpp"

namespace ballast::config {
namespace {

std::string text_of(const std::filesystem::path& page) {
  std::ostringstream text;
  text << std::ifstream{page}.rdbuf();
  return text.str();
}

TEST(Reference, HasARowForEveryKeyAndItsWords) {
  const std::string text = text_of(BALLAST_REFERENCE);
  for (const Key& key : declared_keys()) {
    const auto start = text.find("\n| `" + std::string{key.name} + "` |");
    ASSERT_NE(start, std::string::npos) << key.name;
    if (key.shape.name == "stage") continue;
    const auto row = text.substr(start, text.find('\n', start + 1) - start);
    for (const auto word : key.shape.words) EXPECT_TRUE(row.contains(word)) << row;
  }
}

TEST(Docs, HaveExamplesThatLoadAsPasted) {
  constexpr std::string_view fence = "```yaml\n";
  const auto docs = std::filesystem::path{BALLAST_REFERENCE}.parent_path();
  std::vector<std::filesystem::path> pages{docs.parent_path() / "README.md"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator{docs}) {
    // These two describe other kinds of file.
    if (entry.path().stem() == "simulate" || entry.path().stem() == "drill") continue;
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  int examples = 0;
  for (const auto& page : pages) {
    const std::string text = text_of(page);
    for (auto at = text.find(fence); at != std::string::npos; at = text.find(fence, at), ++examples) {
      at += fence.size();
      const std::string example = text.substr(at, text.find("```", at) - at);
      EXPECT_THAT(problems_in(example), testing::IsEmpty()) << page << '\n' << example;
    }
  }
  EXPECT_GE(examples, 10);
}

}  // namespace
}  // namespace ballast::config
