// A JSON Schema for editors, made from the keys that the loader reads. It knows the shape of each value, and
// not the rules between values, so it accepts some files that the loader refuses, and refuses none that it
// accepts.

#include <iostream>
#include <map>

#include <boost/json.hpp>

#include "ballast/cli/commands.hpp"
#include "ballast/config/keys.hpp"

namespace ballast::cli {
namespace schema {
namespace {

namespace json = boost::json;
using config::Place;

json::object defined_as(std::string_view name) { return {{"$ref", "#/definitions/" + std::string{name}}}; }
json::object any_of(json::array choices) { return {{"anyOf", std::move(choices)}}; }
json::object text_like(std::string_view pattern) { return {{"type", "string"}, {"pattern", pattern}}; }
json::object scalar() { return {{"type", {"string", "number", "boolean"}}}; }

/// A list of one needs no brackets.
json::object list_of(const json::object& item) {
  return any_of({item, {{"type", "array"}, {"items", item}}});
}

json::object mapping_of(const json::object& value) {
  return {{"type", {"object", "null"}}, {"additionalProperties", value}};
}

/// Without the words that may stand in its place.
json::object for_shape(std::string_view name) {
  static const std::map<std::string_view, json::object> shapes{
      {"count", any_of({{{"type", "integer"}, {"minimum", 0}}, text_like("^ *[0-9]+ *$")})},
      {"duration", any_of({text_like("^ *[0-9.]+ *[^0-9. ]|^ *0 *$"), {{"const", 0}}})},
      {"percentage", text_like("% *$")},
      {"rate", text_like("/")},
      {"switch", defined_as("switch")},
      {"addresses", list_of(scalar())},
      {"header names", list_of(scalar())},
      {"networks", list_of(scalar())},
      {"statuses", list_of(scalar())},
      {"headers", mapping_of(scalar())},
      {"endpoints", list_of(any_of({scalar(), defined_as("endpoint")}))},
      {"health check", any_of({text_like("^ *(/|tcp *$|grpc *$)"), defined_as("health_check")})},
      {"policy", defined_as("policy")},
      {"dependency", defined_as("dependency")},
      {"dependencies", mapping_of(defined_as("dependency"))},
      {"routes", list_of(defined_as("route"))},
      {"gateway", defined_as("gateway")},
      {"gateway routes", list_of(defined_as("gateway_route"))},
      {"supervisor", defined_as("supervisor")},
      {"children", list_of(defined_as("child"))},
      {"child probe", defined_as("child_probe")},
      {"words", list_of(scalar())},
      {"variables", mapping_of(scalar())},
      {"fallbacks", list_of(defined_as("fallback"))},
      {"static reply", defined_as("static_reply")},
      {"queue", defined_as("queue")},
      {"waivers", list_of(any_of({scalar(), mapping_of(scalar())}))},
      {"tenants", mapping_of(defined_as("tenant"))},
  };
  const auto found = shapes.find(name);
  return found != shapes.end() ? found->second : scalar();
}

json::object closed_mapping(json::object properties) {
  properties["<<"] = true;  // for tools that do not apply merge keys
  return {
      {"type", {"object", "null"}}, {"properties", std::move(properties)}, {"additionalProperties", false}};
}

/// The keys of a place that start with `prefix`, which is empty or a stage's name and a dot.
json::object properties_of(Place place, const std::string& prefix = "") {
  json::object properties;
  for (const auto& [its_place, name, shape, description] : config::declared_keys()) {
    if (its_place != place || !name.starts_with(prefix) || name.substr(prefix.size()).contains('.')) continue;
    json::array choices{defined_as("variable")};
    if (shape.name == "stage" || shape.name == "group") {
      choices.emplace_back(closed_mapping(properties_of(place, std::string{name} + ".")));
    } else if (shape.name != "word") {
      choices.emplace_back(for_shape(shape.name));
    }
    if (!shape.words.empty())
      choices.emplace_back(json::object{{"enum", json::array(shape.words.begin(), shape.words.end())}});
    if (std::ranges::count(shape.words, "off") > 0) choices.emplace_back(defined_as("switch"));
    properties[name.substr(prefix.size())] = {{"description", description}, {"anyOf", std::move(choices)}};
  }
  return properties;
}

json::object with_policy(Place place) {
  json::object properties = properties_of(place);
  for (const auto& key : properties_of(Place::policy))
    properties[key.key()] = defined_as("policy/properties/" + std::string{key.key()});
  return closed_mapping(std::move(properties));
}

json::object for_file() {
  json::object file = closed_mapping(properties_of(Place::file));
  file["$schema"] = "http://json-schema.org/draft-07/schema#";
  file["title"] = "Ballast";
  file["patternProperties"] = json::object{{"^x-", true}};
  json::object& definitions = file["definitions"].emplace_object();
  definitions["variable"] = text_like(R"(\$\{)");
  definitions["switch"] =
      any_of({{{"type", "boolean"}},
              text_like("^([Oo](n|N|ff|FF)|[Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn][Oo])$")});
  definitions["dependency"] = with_policy(Place::dependency);
  definitions["route"] = with_policy(Place::route);
  json::object child = properties_of(Place::child);
  for (const auto& key : properties_of(Place::supervisor)) child.insert(key);
  definitions["child"] = closed_mapping(std::move(child));
  for (const auto& [name, place] : {std::pair{"policy", Place::policy},
                                    {"gateway", Place::gateway},
                                    {"gateway_route", Place::gateway_route},
                                    {"supervisor", Place::supervisor},
                                    {"child_probe", Place::child_probe},
                                    {"fallback", Place::fallback},
                                    {"static_reply", Place::static_reply},
                                    {"queue", Place::queue},
                                    {"endpoint", Place::endpoint},
                                    {"health_check", Place::health_check},
                                    {"tenant", Place::tenant}}) {
    definitions[name] = closed_mapping(properties_of(place));
  }
  return file;
}

}  // namespace
}  // namespace schema

int print_schema() {
  std::cout << schema::for_file() << '\n';
  return exit_fine;
}

}  // namespace ballast::cli
