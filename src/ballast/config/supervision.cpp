#include "ballast/config/supervision.hpp"

#include <algorithm>
#include <map>

#include "ballast/config/locations.hpp"
#include "ballast/config/options.hpp"

namespace ballast::config {
namespace {

constexpr std::size_t most_children = 1000;

class TreeReader {
 public:
  TreeReader(const File& file, std::filesystem::path folder) : file_{file}, folder_{std::move(folder)} {}

  Child read_root(const Field& field) {
    Child root{.name = "supervise"};
    Lines lines;
    if (options().supervisor.read(field, root, lines)) read_supervisor(field, root, lines);
    return root;
  }

 private:
  void read_supervisor(const Field& field, Child& supervisor, const Lines& lines) {
    SupervisionRules& rules = supervisor.rules;
    if (!lines.contains("max_backoff")) rules.max_backoff = std::max(rules.max_backoff, rules.backoff);
    for (const Flaw& flaw : flaws_in(rules)) {
      if (const auto key = field.find(flaw.key); key && lines.at(flaw.key) != unreadable)
        key->refuse(flaw.message);
    }

    const auto children = field.find("children");
    if (!children && lines.contains("children")) return;  // it is misspelt
    if (!children || children->node->form == Value::Form::nothing || children->items().empty()) {
      return children.value_or(field).refuse(
          "has no child; add one, as in `children: [{name: app, command: [./app]}]`");
    }
    for (const Field& item : children->items()) {
      if (++count_ == most_children + 1) item.refuse("makes more than 1000 children in all; use fewer");
      if (count_ > most_children) return;
      supervisor.children.push_back(read_child(item));
    }
  }

  Child read_child(const Field& field) {
    static const Table<Child> keys = child_keys().plus(options().supervisor);
    Child child;
    Lines lines;
    if (!keys.read(field, child, lines)) return child;
    check_name(field, child, lines);
    const bool supervises = lines.contains("children");
    if (supervises == lines.contains("command")) {
      field.refuse("has an item that needs either `command` or, to be a supervisor, `children`");
    } else if (supervises) {
      refuse_keys(field, options().child, "is for a child with a `command`, and this one is a supervisor");
      read_supervisor(field, child, lines);
    } else {
      refuse_keys(field, options().supervisor, "is for a supervisor; move it up beside `children`");
      if (!child.directory.empty()) child.directory = resolved(child.directory, folder_);
      settle_endpoints(field, child);
    }
    return child;
  }

  void check_name(const Field& field, const Child& child, const Lines& lines) {
    if (!lines.contains("name")) field.refuse("has an item without `name`; add one, as in `name: app`");
    if (child.name.empty()) return;
    if (const auto [first, is_new] = names_.emplace(child.name, lines.at("name")); !is_new) {
      field.report->add(lines.at("name"), "a child on line " + std::to_string(first->second) +
                                              " is already named " + shown(child.name) + "; rename one");
    }
  }

  static void refuse_keys(const Field& field, const Table<Child>& table, std::string_view why) {
    for (const Key& key : table.keys()) {
      if (key.name == "name" || key.name == "restart") continue;
      if (const auto misplaced = field.find(key.name)) misplaced->refuse(why);
    }
  }

  void settle_endpoints(const Field& field, Child& child) const {
    const auto serves = field.find("serves");
    if (!serves) {
      for (const auto& probe : child.probes) {
        if (probe && probe->exec.empty()) child.serves.push_back(probe->probe.address);
      }
      return;
    }
    for (const Address& address : child.serves) {
      const auto has_it = [&](const Dependency* dependency) {
        return std::ranges::any_of(dependency->endpoints,
                                   [&](const Address& endpoint) { return is_same_place(address, endpoint); });
      };
      if (std::ranges::none_of(all_dependencies(file_), has_it)) {
        serves->refuse("names " + shown(to_string(address)) +
                       ", which is not among the `endpoints` of `inbound` or of a dependency");
      }
    }
  }

  const File& file_;
  const std::filesystem::path folder_;
  /// With their lines.
  std::map<std::string, int> names_;
  std::size_t count_ = 0;
};

}  // namespace

void read_supervision(const Field& root, const std::filesystem::path& folder, File& file) {
  if (const auto field = root.find("supervise")) file.supervise = TreeReader{file, folder}.read_root(*field);
}

}  // namespace ballast::config
