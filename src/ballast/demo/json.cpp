#include "ballast/demo/json.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace ballast::demo {
namespace {

boost::json::object describe(const Figures& figures) {
  return {{"calls", figures.calls.size()},
          {"succeeded", figures.count(Ending::succeeded)},
          {"degraded", figures.count(Ending::degraded)},
          {"failed", figures.count(Ending::failed)},
          {"success_rate", figures.share(Ending::succeeded)},
          {"p50_ms", figures.percentile_ms(50)},
          {"p99_ms", figures.percentile_ms(99)},
          {"dependency_requests", figures.requests},
          {"charged_again", figures.charged_again},
          {"load", figures.load()}};
}

boost::json::object describe(const Comparison& comparison) {
  const Scene& scene = *comparison.scene;
  return {{"name", scene.name},
          {"title", scene.title},
          {"policy", boost::json::array(scene.policy.begin(), scene.policy.end())},
          {"without", describe(comparison.without)},
          {"with", describe(comparison.with)}};
}

}  // namespace

std::string to_json(std::span<const Comparison> comparisons, Duration scene_length) {
  boost::json::array scenes;
  for (const Comparison& comparison : comparisons) scenes.emplace_back(describe(comparison));
  return serialize(boost::json::object{{"scene_seconds", in_seconds(scene_length)},
                                       {"caller_timeout_seconds", in_seconds(caller_timeout)},
                                       {"scenes", std::move(scenes)}});
}

}  // namespace ballast::demo
