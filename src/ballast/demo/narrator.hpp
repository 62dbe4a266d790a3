#pragma once

#include <cstddef>
#include <span>

#include "ballast/demo/figures.hpp"

// What a person sees on standard output, within 100 columns. A terminal also gets colour and a live line.

namespace ballast::demo {

void show_opening(Duration scene_length);
void show_scene(const Scene& scene, std::size_t number, std::size_t count);

/// A line that the next one replaces.
void show_progress(double progress, const Comparison& so_far);
void clear_progress();

void show_result(const Comparison& comparison);
void show_table(std::span<const Comparison> comparisons);

}  // namespace ballast::demo
