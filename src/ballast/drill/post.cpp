#include "ballast/drill/post.hpp"

#include <utility>

#include "ballast/drill/status.hpp"

namespace ballast::drill {
namespace {

Link::Faults faults_for(const std::string& service, const tools::drill::Stage* stage) {
  Link::Faults faults;
  if (stage == nullptr) return faults;
  for (const tools::drill::PlannedFault& planned : stage->faults) {
    if (planned.fault.sidecar == service) faults.push_back(&planned);
  }
  return faults;
}

}  // namespace

Post::Post(net::Loop& loop, const tools::drill::Plan& plan, const std::string& service,
           const Link::Terms& terms)
    : loop_{loop},
      plan_{plan},
      subjects_{plan.subjects()},
      link_{loop, service, plan.sidecars.at(service), terms} {}

void Post::vet(config::Report& report) {
  link_.ask_status([this, &report](const Link::Answer& answer) {
    if (!answer) return static_cast<void>(trouble_ = answer.error().why);
    totals_ = totals_in(*answer, loop_.now());
    vet_subjects(report);
    Link::Faults all;
    for (const tools::drill::Stage& stage : plan_.stages)
      std::ranges::copy(faults_for(link_.service(), &stage), std::back_inserter(all));
    vet_faults(std::move(all), report);
  });
}

void Post::vet_subjects(config::Report& report) {
  std::vector<std::string_view> known;
  for (const auto& [subject, total] : totals_) known.emplace_back(subject);
  for (const auto& [subject, line] : subjects_) {
    if (tools::drill::sidecar_of(subject) == link_.service() && !totals_.contains(subject)) {
      report.add(line,
                 "the sidecar has no " + config::shown(subject) + "; " + config::suggestion(subject, known));
    }
  }
}

/// One at a time, so that each refusal has its line.
void Post::vet_faults(Link::Faults faults, config::Report& report) {
  if (faults.empty()) return;
  const tools::drill::PlannedFault& fault = *faults.back();
  faults.pop_back();
  link_.vet(fault, [this, &fault, faults, &report](const Link::Answer& answer) {
    constexpr unsigned has_no_target = 422;
    if (!answer && answer.error().status != has_no_target)
      return static_cast<void>(trouble_ = answer.error().why);
    if (!answer) report.add(fault.line, answer.error().why);
    vet_faults(faults, report);
  });
}

void Post::attend(tools::drill::Experiment& experiment) {
  keep_faults(experiment);
  if (!experiment.is_over() && !std::exchange(is_asking_, true)) watch(experiment);
}

void Post::watch(tools::drill::Experiment& experiment) {
  link_.ask_status([this, &experiment](const Link::Answer& answer) {
    is_asking_ = false;
    if (!answer) return experiment.halt(answer.error().why, loop_.now());
    for (auto& [subject, total] : totals_in(*answer, loop_.now())) {
      if (subjects_.contains(subject)) experiment.note(subject, growth(totals_[subject], total));
      totals_[subject] = std::move(total);
    }
  });
}

void Post::keep_faults(tools::drill::Experiment& experiment) {
  const bool had_faults = !faults_.empty();
  const bool is_new = std::exchange(stage_, experiment.stage()) != experiment.stage();
  if (is_new) {
    faults_ = faults_for(link_.service(), stage_);
    ++serial_;
  }
  // A change never waits for a renewal that is under way.
  if (is_new ? faults_.empty() && !had_faults : faults_.empty() || is_ordering_) return;
  is_ordering_ = true;
  link_.order(serial_, faults_, [this, &experiment, serial = serial_](const Link::Answer& answer) {
    if (serial != serial_) return;
    is_ordering_ = false;
    if (!answer) return experiment.halt(answer.error().why, loop_.now());
    if (experiment.stage() != stage_) return;
    for (std::size_t index = 0; index < faults_.size(); ++index) {
      experiment.note_hits(static_cast<std::size_t>(faults_[index] - stage_->faults.data()),
                           answer->at("faults").at(index).at("hits").to_number<std::uint64_t>());
    }
  });
}

}  // namespace ballast::drill
