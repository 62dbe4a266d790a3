#include "ballast/tools/simulate/output.hpp"

#include "ballast/tools/report/html.hpp"
#include "support.hpp"

namespace ballast::tools::simulate {
namespace {

TEST(Report, KeepsNamesAsText) {
  const Played played{R"(
title: &name '"></script><b>&{0}'
about: *name
duration: 1s
sidecars: {service: a, dependencies: {*name : {}}}
load: {*name : {to: a, rate: 10/s}}
timeline: [{at: 0s, service: *name, errors: 1%}, {at: 0s, burst: 1}]
windows: {*name : {}}
variants: {*name : {expect: {window: *name, service: *name, requests: at least 1}}}
)"};
  const std::string html = to_html(to_page(played.scenario, played.results));
  EXPECT_THAT(html, testing::HasSubstr("<title>&quot;&gt;&lt;/script&gt;&lt;b&gt;&amp;{0}</title>"));
  EXPECT_FALSE(html.contains("<b>"));
}

TEST(Expectations, FailWhereThereIsNoFigure) {
  const Played played{R"(
sidecars: {service: a, dependencies: {b: {}}}
load: {to: a, rate: 0/s}
expect: {p99: at most 1s, recovery: at most 1s, requests: at most 0}
)"};
  EXPECT_FALSE(all_hold(played.results));
  EXPECT_EQ(conclusion_of(to_page(played.scenario, played.results)), "2 of 3 expectations fail");
}

TEST(Figures, NeverRoundAFewFailuresAway) {
  EXPECT_EQ(text_of(0.999999, Unit::share), ">99.99%");
  EXPECT_EQ(text_of(0.000001, Unit::share), "<0.01%");
  EXPECT_EQ(text_of(1, Unit::share), "100%");
  EXPECT_EQ(text_of(0.01234, Unit::seconds), "12.3 ms");
  EXPECT_EQ(text_of(1234.5, Unit::per_second), "1234/s");
}

}  // namespace
}  // namespace ballast::tools::simulate
