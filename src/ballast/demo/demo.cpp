#include "ballast/demo/demo.hpp"

#include <algorithm>
#include <expected>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ballast/demo/json.hpp"
#include "ballast/demo/narrator.hpp"
#include "ballast/demo/play.hpp"
#include "ballast/demo/serve/serve.hpp"

namespace ballast::demo {
namespace {

constexpr double shortest_scene_seconds = 0.1;
constexpr double longest_scene_seconds = 60;

using Programme = std::vector<const Scene*>;

/// The scenes to play, or what is wrong with the options.
std::expected<Programme, std::string> plan(const Options& options) {
  const bool length_is_sound =
      options.scene_seconds >= shortest_scene_seconds && options.scene_seconds <= longest_scene_seconds;
  if (!length_is_sound) {
    return std::unexpected{fmt::format("a scene lasts from {:g} to {:g} seconds", shortest_scene_seconds,
                                       longest_scene_seconds)};
  }
  const std::vector<std::string> known = scene_names();
  Programme programme;
  for (const std::string& name : options.scenes.empty() ? known : options.scenes) {
    const auto scene = std::ranges::find(all_scenes(), name, &Scene::name);
    if (scene == all_scenes().end()) {
      return std::unexpected{
          fmt::format("there is no scene `{}`; choose from {}", name, fmt::join(known, ", "))};
    }
    programme.push_back(&*scene);
  }
  return programme;
}

void play_quietly(const Programme& programme, Duration length) {
  std::vector<Comparison> comparisons;
  for (const Scene* scene : programme)
    comparisons.push_back(play(*scene, length, [](double, const Comparison&) {}));
  fmt::print("{}\n", to_json(comparisons, length));
}

void play_aloud(const Programme& programme, Duration length) {
  std::vector<Comparison> comparisons;
  show_opening(length);
  for (const Scene* scene : programme) {
    show_scene(*scene, comparisons.size() + 1, programme.size());
    comparisons.push_back(play(*scene, length, show_progress));
    clear_progress();
    show_result(comparisons.back());
  }
  show_table(comparisons);
}

}  // namespace

std::vector<std::string> scene_names() {
  std::vector<std::string> names;
  for (const Scene& scene : all_scenes()) names.emplace_back(scene.name);
  return names;
}

int run(const Options& options) {
  const auto programme = plan(options);
  if (!programme) {
    fmt::print(stderr, "ballast: {}\n", programme.error());
    return 2;
  }
  const Duration length = scaled(std::chrono::seconds{1}, options.scene_seconds);
  try {
    if (options.serve) {
      serve(options);
    } else {
      (options.json ? play_quietly : play_aloud)(*programme, length);
    }
  } catch (const std::exception& error) {
    if (!options.json) clear_progress();
    fmt::print(stderr, "ballast: {}\n", error.what());
    return 1;
  }
  return 0;
}

}  // namespace ballast::demo
