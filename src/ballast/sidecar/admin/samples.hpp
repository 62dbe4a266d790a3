#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <prometheus/metric_family.h>

#include "ballast/core/stats/meter.hpp"

namespace ballast::sidecar::admin {

using Label = prometheus::ClientMetric::Label;
using Labels = std::vector<Label>;

/// Takes the samples that one metric has for one subject, and gives them the subject's labels.
class Samples {
 public:
  Samples(prometheus::MetricFamily& family, const Labels& labels) : family_{family}, labels_{labels} {}

  void add(auto value) { set(start(), static_cast<double>(value)); }
  void add(Duration value) { add(in_seconds(value)); }

  /// A figure that is not known has no sample.
  template <class Value>
  void add(const std::optional<Value>& value) {
    if (value) add(*value);
  }

  /// With one label more.
  void add(auto value, std::string_view label, std::string_view text) {
    add(value);
    family_.metric.back().label.push_back({.name = std::string{label}, .value = std::string{text}});
  }

  /// One for each of `values`, labelled with the text in the same place.
  void add_each(const auto& values, std::string_view label, const auto& texts) {
    for (std::size_t i = 0; i < values.size(); ++i) add(values.at(i), label, texts.at(i));
  }

  void add_latencies(const Counts& counts) {
    auto& histogram = start().histogram;
    histogram.sample_sum = static_cast<double>(counts.latency_sum_ns) / std::nano::den;
    for (std::size_t i = 0; i < counts.latency.size(); ++i) {
      histogram.sample_count += counts.latency.at(i);
      const double bound = i < latency_bounds.size() ? in_seconds(latency_bounds.at(i))
                                                     : std::numeric_limits<double>::infinity();
      histogram.bucket.push_back({.cumulative_count = histogram.sample_count, .upper_bound = bound});
    }
  }

 private:
  prometheus::ClientMetric& start() {
    prometheus::ClientMetric& sample = family_.metric.emplace_back();
    sample.label = labels_;
    return sample;
  }

  /// The family's type decides which of the two is written.
  static void set(prometheus::ClientMetric& sample, double value) {
    sample.counter.value = sample.gauge.value = value;
  }

  prometheus::MetricFamily& family_;
  const Labels& labels_;
};

}  // namespace ballast::sidecar::admin
