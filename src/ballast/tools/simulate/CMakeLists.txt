find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(fmt REQUIRED)

# What comes before a run, and after it.
ballast_layer(scenario
  SOURCES
    output/charts.cpp output/json.cpp output/page.cpp
    plan/fleet.cpp plan/plan.cpp plan/tracing.cpp
    scenario.cpp scenario/expectations.cpp scenario/figure.cpp scenario/kinds.cpp scenario/latency.cpp
    scenario/limits.cpp scenario/model.cpp scenario/services.cpp scenario/sidecars.cpp scenario/timeline.cpp
  USES ballast::graph ballast::report
  HIDES Boost::json fmt::fmt)

# The run itself, which alone is worth the time that the compiler takes to inline it.
ballast_layer(simulate
  SOURCES
    results/histogram.cpp results/recorder.cpp results/recovery.cpp
    run.cpp world/agenda.cpp world/checker.cpp world/exchange.cpp world/fallbacks.cpp world/job.cpp
    world/network.cpp world/replica.cpp world/timeline.cpp world/users.cpp world/world.cpp
  USES ballast::scenario
  HIDES ballast::context)
ballast_optimise_whole(ballast_simulate)
# It is one translation unit, and tests link it too.
set_target_properties(ballast_simulate PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
