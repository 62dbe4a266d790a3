#include "ballast/demo/narrator.hpp"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

#include <fmt/color.h>
#include <unistd.h>

namespace ballast::demo {
namespace {

constexpr std::size_t table_width = 96;
constexpr std::size_t bar_width = 20;

constexpr fmt::text_style strong = fmt::emphasis::bold;
constexpr fmt::text_style faint = fmt::emphasis::faint;
constexpr fmt::text_style code = fg(fmt::terminal_color::cyan);
constexpr fmt::text_style good = fg(fmt::terminal_color::green);
constexpr fmt::text_style middling = fg(fmt::terminal_color::yellow);
constexpr fmt::text_style bad = fg(fmt::terminal_color::red);

bool on_terminal() { return ::isatty(STDOUT_FILENO) == 1; }

std::string paint(fmt::text_style style, std::string_view text) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing changes the environment.
  static const bool coloured = on_terminal() && std::getenv("NO_COLOR") == nullptr;
  return fmt::format(coloured ? style : fmt::text_style{}, "{}", text);
}

void print_now(std::string_view text) {
  fmt::print("{}", text);
  std::fflush(stdout);
}

std::string repeated(std::string_view glyph, std::size_t count) {
  std::string text;
  while (count-- > 0) text += glyph;
  return text;
}

std::size_t cells(double share) { return static_cast<std::size_t>(std::lround(share * bar_width)); }

std::string percent(double share) { return fmt::format("{:.1f}%", share * 100); }

std::string milliseconds(double amount) { return fmt::format("{:.{}f} ms", amount, amount < 10 ? 1 : 0); }

std::string endings_bar(const Figures& figures) {
  const std::size_t succeeded = cells(figures.share(Ending::succeeded));
  const std::size_t answered = cells(figures.share(Ending::succeeded) + figures.share(Ending::degraded));
  return paint(good, repeated("█", succeeded)) + paint(middling, repeated("▒", answered - succeeded)) +
         paint(bad, repeated("·", bar_width - answered));
}

std::string share_cell(const Figures& figures, Ending ending, fmt::text_style style) {
  if (figures.count(ending) == 0) return paint(faint, fmt::format("{:>9}", "-"));
  return paint(style, fmt::format("{:>9}", percent(figures.share(ending))));
}

std::string row(std::string_view title, std::string_view side, const Figures& figures) {
  return fmt::format("  {}{:<8}{}{}{}{}{:>9}{:>9}{:>6.2f}×\n", paint(strong, fmt::format("{:<16}", title)),
                     side, endings_bar(figures), share_cell(figures, Ending::succeeded, good),
                     share_cell(figures, Ending::degraded, middling),
                     share_cell(figures, Ending::failed, bad), milliseconds(figures.percentile_ms(50)),
                     milliseconds(figures.percentile_ms(99)), figures.load());
}

std::string double_charges(const Comparison& comparison) {
  const auto count = [](const Figures& figures) {
    return paint(figures.charged_again == 0 ? good : bad, std::to_string(figures.charged_again));
  };
  return fmt::format("  {:<16}Of {} payments, charged more than once: {} without, {} with\n", "",
                     comparison.with.calls.size(), count(comparison.without), count(comparison.with));
}

std::string summary(const Figures& figures, const Scene& scene) {
  std::string text = percent(figures.share(Ending::succeeded)) + " succeeded, ";
  if (figures.count(Ending::degraded) > 0) text += percent(figures.share(Ending::degraded)) + " degraded, ";
  if (scene.lost_receipts) text += fmt::format("{} charged more than once, ", figures.charged_again);
  return text + fmt::format("p99 {}, load {:.2f}×", milliseconds(figures.percentile_ms(99)), figures.load());
}

}  // namespace

void show_opening(Duration scene_length) {
  print_now(fmt::format(R"(
  {}

  Each scene breaks two copies of a sample service in the same way, and calls both at the same
  random moments for {:g} s, without waiting for earlier replies. All of it stays on loopback.

    without   a plain client: keep-alive, round robin, a {} s timeout, no retries unless stated
    with      the same, through a real `ballast run` with the lines shown; it repeats only payments
)",
                        paint(strong, "The same trouble, without Ballast and with it"),
                        in_seconds(scene_length), caller_timeout.count()));
}

void show_scene(const Scene& scene, std::size_t number, std::size_t count) {
  std::string text =
      fmt::format("\n  {}  {}  {}\n       {}\n", paint(faint, fmt::format("{}/{}", number, count)),
                  paint(strong, scene.title),
                  paint(faint, fmt::format("({:g} calls a second)", scene.calls_per_second)), scene.trouble);
  for (const std::string_view line : scene.policy) {
    text += fmt::format("       {} {}\n", paint(faint, "│"), paint(code, line));
  }
  print_now(text);
}

void show_progress(double progress, const Comparison& so_far) {
  if (!on_terminal()) return;
  const std::size_t done = cells(progress);
  print_now(fmt::format("\r       {}{}  successes so far: {:>4} without, {:>4} with ",
                        paint(code, repeated("━", done)), paint(faint, repeated("─", bar_width - done)),
                        so_far.without.count(Ending::succeeded), so_far.with.count(Ending::succeeded)));
}

void clear_progress() {
  if (on_terminal()) print_now("\r\x1b[K");
}

void show_result(const Comparison& comparison) {
  const Scene& scene = *comparison.scene;
  print_now(fmt::format("       without  {}\n       with     {}\n       {}\n",
                        summary(comparison.without, scene), paint(strong, summary(comparison.with, scene)),
                        paint(faint, scene.remark)));
}

void show_table(std::span<const Comparison> comparisons) {
  const std::string rule = "  " + paint(faint, repeated("─", table_width)) + "\n";
  std::string text =
      "\n" + paint(strong, fmt::format("  {:<16}{:<28}{:>9}{:>9}{:>9}{:>9}{:>9}{:>7}", "Scene", "Ballast",
                                       "Success", "Degraded", "Failed", "p50", "p99", "Load"));
  text += "\n" + rule;
  for (const Comparison& comparison : comparisons) {
    text += row(comparison.scene->title, "without", comparison.without) + row("", "with", comparison.with);
    if (comparison.scene->lost_receipts) text += double_charges(comparison);
    text += rule;
  }
  print_now(text + fmt::format(R"(  {} Success    the service itself answered in time
  {} Degraded   a fallback answered in its place, which is not counted as a success
  {} Failed     an error, a refusal or a timeout
    p50, p99   over all calls, so quick refusals and timeouts count too
    Load       requests that reached the service, for each call made

  Every figure was measured in this run. To guard a service of your own, start from
  examples/sidecar/minimal.yaml and `ballast run FILE`.

)",
                               paint(good, "█"), paint(middling, "▒"), paint(bad, "·")));
}

}  // namespace ballast::demo
