#pragma once

#include <vector>

#include "adaptive_loop.hpp"

namespace ballast::test {

/// Unless a scenario says otherwise, the backend can do 200 requests a second, and is offered 400.
inline std::vector<Scenario> overloads() {
  const Phase light{.seconds = 5, .rate = 100};
  const Phase twice{.seconds = 20};
  return {
      {.name = "2x load", .phases = {light, twice}},
      {.name = "10x load", .phases = {light, {.seconds = 12, .rate = 2000}}},
      {.name = "1.1x load", .phases = {light, {.seconds = 20, .rate = 220}}, .timeout = 10},
      {.name = "cold start at 5x", .phases = {{.seconds = 15, .rate = 1000}}},
      {.name = "capacity halved", .phases = {{}, {.seconds = 20, .workers = 4}}},
      {.name = "capacity x4", .phases = {{.workers = 2}, twice}},
      {.name = "capacity to a 24th",
       .phases = {{.rate = 1000, .workers = 32}, {.seconds = 20, .rate = 300, .workers = 2, .work = 0.06}},
       .timeout = 0.5},
      {.name = "base latency doubled", .phases = {{}, {.seconds = 20, .work = 0.08}}},
      {.name = "base latency x5", .phases = {{}, {.seconds = 25, .workers = 32, .work = 0.2}}},
      {.name = "20 requests a second",
       .phases = {{.seconds = 90, .rate = 20, .workers = 2, .work = 0.2}},
       .settling = 15,
       .timeout = 2},
      {.name = "two request sizes",
       .phases = {light, twice},
       .spread = Spread::two_sizes,
       .least_goodput = 0.85},
      {.name = "log-normal work",
       .phases = {light, twice},
       .spread = Spread::log_normal,
       .least_goodput = 0.85},
      {.name = "heavy-tailed work",
       .phases = {light, twice},
       .spread = Spread::heavy_tail,
       .least_goodput = 0.85},
      {.name = "70% cache hits",
       .phases = {{.seconds = 5, .cached = 0.7}, {.seconds = 15, .rate = 1300, .cached = 0.7}},
       .least_goodput = 0.7,
       .most_latency = 7},
      {.name = "after all timed out", .phases = {light, {.hangs = true}, twice}},
      {.name = "after fast failures", .phases = {light, {.failing = 0.95}, twice}},
      {.name = "four clients", .phases = {{.seconds = 40}}, .settling = 20, .clients = 4, .most_latency = 12},
      {.name = "two minutes at 3x",
       .phases = {{.seconds = 120, .rate = 150, .workers = 4, .work = 0.08}},
       .settling = 90,
       .spread = Spread::log_normal,
       .timeout = 10,
       .least_goodput = 0.85},
      {.name = "all leave at 200 ms", .phases = {light, twice}, .timeout = 10, .hurried = 1, .patience = 0.2},
      {.name = "a tenth leave at 20 ms", .phases = {light, twice}, .hurried = 0.1, .patience = 0.02},
      {.name = "429 when busy", .phases = {light, twice}, .pushes_back = true},
  };
}

/// Backends that can do all they are asked. Every call of the last phase is measured.
inline std::vector<Scenario> healthy_loads() {
  const Phase roomy{.rate = 300, .workers = 200};
  std::vector<Scenario> all{
      {.name = "light", .phases = {{.seconds = 120, .rate = 5}}, .spread = Spread::log_normal},
      {.name = "70% busy", .phases = {{.seconds = 30, .rate = 140}}, .spread = Spread::log_normal},
      {.name = "heavy tail", .phases = {roomy}, .spread = Spread::heavy_tail},
      {.name = "two sizes", .phases = {roomy}, .spread = Spread::two_sizes},
      {.name = "bursts of up to 100", .phases = {{.seconds = 60, .rate = 50, .burst = 100, .workers = 200}}},
      {.name = "bursts that queue", .phases = {{.seconds = 120, .rate = 20, .burst = 50}}, .timeout = 10},
      {.name = "bursts after an overload",
       .phases = {{}, {.seconds = 3, .rate = 0.01}, {.rate = 100, .burst = 100, .workers = 200}}},
      {.name = "load x100", .phases = {{.rate = 20}, {.seconds = 3, .rate = 2000, .workers = 200}}},
      {.name = "0.2 ms with stalls", .phases = {{.rate = 1000, .work = 0.0002}}, .spread = Spread::stalls},
      {.name = "slow from a cold start",
       .phases = {{.seconds = 20, .rate = 100, .workers = 300, .work = 1.5}},
       .spread = Spread::log_normal,
       .timeout = 30},
      {.name = "base latency x4", .phases = {roomy, {.rate = 300, .workers = 200, .work = 0.16}}},
      {.name = "near its timeout", .phases = {{.rate = 100, .workers = 200, .work = 0.7}}},
      {.name = "after fast failures", .phases = {{.rate = 300, .failing = 0.99}, roomy}},
      {.name = "most leave at 20 ms", .phases = {roomy}, .hurried = 0.9, .patience = 0.02},
      {.name = "most leave at 60 ms",
       .phases = {roomy},
       .spread = Spread::two_sizes,
       .hurried = 0.9,
       .patience = 0.06},
  };
  for (Scenario& scenario : all) scenario.settling = 0;
  return all;
}

}  // namespace ballast::test
