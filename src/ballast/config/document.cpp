#include "ballast/config/document.hpp"

#include <algorithm>
#include <map>
#include <sstream>
#include <stdexcept>
#include <utility>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "ballast/config/slips.hpp"
#include "ballast/config/text.hpp"
#include "ballast/config/variables.hpp"

namespace ballast::config {
namespace {

using Form = Value::Form;

constexpr std::size_t deepest_nesting = 32;
constexpr std::size_t largest_expansion = 16 * mebibyte;
constexpr std::size_t weight_of_a_node = 16;
constexpr int most_empty_documents = 8;
constexpr std::string_view merge_key = "<<";

/// Ends the parse, which yaml-cpp offers no other way to do.
struct Refusal : std::runtime_error {
  Refusal(int at, const std::string& message) : std::runtime_error{message}, line{at} {}
  int line;
};

int line_of(const YAML::Mark& mark) { return std::max(mark.line, 0) + 1; }

bool spells_out_password(std::string_view value) {
  const std::optional<std::size_t> start = password_start(value);
  return start && !value.substr(*start).starts_with('$');
}

/// Our own files have one document, and variables.
enum class Origin : std::uint8_t { own, foreign };

/// Builds from events, because yaml-cpp's own tree hides repeated keys, ignores merge keys and has no bounds.
class Builder final : public YAML::EventHandler {
 public:
  Builder(Report& report, Origin origin) : report_{&report}, origin_{origin} {}

  [[nodiscard]] const std::vector<ValuePtr>& roots() const { return roots_; }
  [[nodiscard]] bool lacks_variables() const { return lacks_variables_; }
  /// Where the last thing that was understood began.
  [[nodiscard]] int last_line() const { return last_line_; }
  [[nodiscard]] int innermost_line() const { return open_.empty() ? last_line_ : open_.back().node.line; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    document_line_ = line_of(mark);
    // At a stray comma, yaml-cpp finds empty documents without end.
    if (++empty_documents_ > most_empty_documents)
      throw Refusal{document_line_, "invalid YAML: remove the stray `,` or `---`"};
  }
  void OnDocumentEnd() override { anchors_.clear(); }

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!open_.empty()) finish({.line = line_of(mark)}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    begin(mark, tag);
    const Parsed<std::string> text = origin_ == Origin::own ? with_variables_expanded(value) : value;
    if (!text) {
      report_->add(last_line_, text.error());
      lacks_variables_ = true;
    }
    const std::size_t size = text ? text->size() : 0;
    expansion_ += size - std::min(size, value.size());
    if (expansion_ > largest_expansion)
      throw Refusal{last_line_, "variables and aliases expand to more than 16 MiB"};
    finish({.form = Form::scalar,
            .line = last_line_,
            .text = text.value_or(value),
            .hides_password = text != value && !spells_out_password(value),
            .weight = size},
           anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) {
      throw Refusal{line_of(mark), "this alias is inside the value that it names; move it out"};
    }
    expansion_ += target->second->weight;
    if (expansion_ > largest_expansion) {
      throw Refusal{line_of(mark), "aliases expand to more than 16 MiB; share settings through `defaults`"};
    }
    attach(target->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Form::list, mark, tag, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Form::mapping, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Value node;
    YAML::anchor_t anchor;
  };

  void begin(const YAML::Mark& mark, const std::string& tag) {
    if (origin_ == Origin::own && !roots_.empty()) {
      throw Refusal{document_line_, "a second YAML document starts here; keep one, without `---` inside it"};
    }
    last_line_ = line_of(mark);
    const bool understood = tag.size() <= 1 || (tag.starts_with("tag:yaml.org,") && !tag.ends_with("binary"));
    if (!understood)
      report_->add(last_line_, "the YAML tag " + shown(tag) + " means nothing here; write the value itself");
  }

  void open(Form form, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    begin(mark, tag);
    if (open_.size() == deepest_nesting) throw Refusal{last_line_, "values are nested more than 32 deep"};
    open_.push_back({.node = {.form = form, .line = last_line_}, .anchor = anchor});
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (node.form == Form::mapping) node.entries = paired(std::exchange(node.items, {}));
    finish(std::move(node), anchor);
  }

  void finish(Value node, YAML::anchor_t anchor) {
    node.weight += weight_of_a_node;
    const auto finished = std::make_shared<const Value>(std::move(node));
    if (anchor != YAML::NullAnchor) anchors_[anchor] = finished;
    attach(finished);
  }

  void attach(const ValuePtr& node) {
    if (open_.empty()) {
      roots_.push_back(node);
      empty_documents_ = 0;
      return;
    }
    open_.back().node.weight += node->weight;
    open_.back().node.items.push_back(node);
  }

  /// Turns alternating keys and values into entries. A mapping's own keys win over those that it merges.
  std::vector<Entry> paired(const std::vector<ValuePtr>& parts) {
    std::vector<Entry> entries;
    std::vector<Entry> merged;
    std::map<std::string, int> lines;
    for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
      const Value& key = *parts[i];
      if (key.form != Form::scalar) {
        throw Refusal{
            key.line,
            "a key must be text; put quotes around a value that starts with [ or {, as in \"[::1]:8080\""};
      }
      if (const auto [first, fresh] = lines.emplace(key.text, key.line); !fresh) {
        report_->add(key.line, shown(key.text) + " is repeated; it is already set on line " +
                                   std::to_string(first->second) + ", so keep only one");
      } else if (key.text == merge_key) {
        merged = entries_to_merge(parts[i + 1], key.line);
      } else {
        entries.push_back({.key = key.text, .line = key.line, .value = parts[i + 1]});
      }
    }
    for (auto& entry : merged) {
      if (lines.emplace(entry.key, entry.line).second) entries.push_back(std::move(entry));
    }
    return entries;
  }

  std::vector<Entry> entries_to_merge(const ValuePtr& value, int line) {
    std::vector<Entry> entries;
    for (const auto& source : value->form == Form::list ? value->items : std::vector{value}) {
      if (source->form != Form::mapping) report_->add(line, "`<<` merges only mappings, as in `<<: *common`");
      entries.insert(entries.end(), source->entries.begin(), source->entries.end());
    }
    return entries;
  }

  Report* report_;
  Origin origin_;
  std::vector<ValuePtr> roots_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, ValuePtr> anchors_;
  std::size_t expansion_ = 0;
  bool lacks_variables_ = false;
  int empty_documents_ = 0;
  int document_line_ = 1;
  int last_line_ = 1;
};

/// yaml-cpp says where it gave up, in its own terms. This names the likely cause.
Refusal explained(const YAML::Exception& error, std::string_view text, const Builder& builder) {
  namespace said = YAML::ErrorMsg;
  const int line = line_of(error.mark);
  const auto refusal = [](int at, std::string_view cause) {
    return Refusal{at, std::string{"invalid YAML: "}.append(cause)};
  };
  if (error.msg == said::EOF_IN_SCALAR) {
    return refusal(builder.last_line(), "a quote that opens here or just below is never closed");
  }
  if (error.msg.starts_with(said::INVALID_UNICODE)) {
    return refusal(line, "a \\u escape cannot be half of a surrogate pair; write the character itself");
  }
  if (error.msg == said::END_OF_SEQ_FLOW || error.msg == said::END_OF_MAP_FLOW) {
    return refusal(builder.innermost_line(), "a bracket opened here lacks a comma or its closing bracket");
  }
  if (error.msg.starts_with(said::UNKNOWN_ANCHOR) || error.msg == said::ALIAS_NOT_FOUND) {
    return refusal(line,
                   "no anchor above has this alias's name; define it, or quote a value that starts with *");
  }
  if (const auto slip = slip_near(text, line)) return refusal(slip->line, slip->cause);
  return refusal(line, shown(error.msg) + "; check the indentation, and quote a value that holds `: `");
}

/// yaml-cpp overlooks an unclosed quote if the input ends in a line break, so this ends it in a comment.
std::string terminated(std::string_view text) {
  const auto content = text.substr(0, text.find_last_not_of(" \t") + 1);
  return content.ends_with('\n') ? std::string{content} + "#" : std::string{text};
}

std::vector<ValuePtr> documents_in(std::string_view text, Origin origin, Report& report,
                                   std::string_view needs = {}) {
  Builder builder{report, origin};
  try {
    if (text.size() > largest_file) throw Refusal{1, "the file is larger than the limit of 2 MiB"};
    std::istringstream stream{
        terminated(origin == Origin::own ? with_variables_masked(text) : std::string{text})};
    try {
      for (YAML::Parser parser{stream}; parser.HandleNextDocument(builder);) {
      }
    } catch (const YAML::Exception& error) {
      throw explained(error, text, builder);
    }
    const bool is_empty = builder.roots().empty();
    // To yaml-cpp, such a file is one line, which may be a comment.
    if (const auto slip = !is_empty || text.contains('\n') ? std::nullopt : slip_near(text, 1))
      throw Refusal{1, "invalid YAML: " + std::string{slip->cause}};
    if (is_empty && origin == Origin::own)
      throw Refusal{1, "the file is empty; it needs " + std::string{needs}};
    return builder.lacks_variables() ? std::vector<ValuePtr>{} : builder.roots();
  } catch (const Refusal& refusal) {
    report.add(refusal.line, refusal.what());
    return {};
  }
}

}  // namespace

ValuePtr read_document(std::string_view text, Report& report, std::string_view needs) {
  const auto documents = documents_in(text, Origin::own, report, needs);
  return documents.empty() ? nullptr : documents.front();
}

std::vector<ValuePtr> read_foreign_documents(std::string_view text, Report& report) {
  return documents_in(text, Origin::foreign, report);
}

}  // namespace ballast::config
