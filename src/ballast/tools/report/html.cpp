#include "ballast/tools/report/html.hpp"

#include <algorithm>
#include <string_view>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <embedded/chart_js.hpp>
#include <embedded/report_script.hpp>
#include <embedded/report_style.hpp>
#include <fmt/core.h>

namespace ballast::tools::report {
namespace {

namespace json = boost::json;

constexpr std::string_view frame = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<main data-periods="{periods}">
{body}</main>
<script>{library}</script>
<script>{script}</script>
</body>
</html>
)";

/// For an element's content, or an attribute in double quotes. Every string of a page passes through here.
std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    switch (letter) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      default: safe += letter;
    }
  }
  return safe;
}

/// Nothing if there is no text.
std::string element(std::string_view tag, std::string_view style, std::string_view text) {
  return text.empty() ? "" : fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag, style, escaped(text));
}

std::string section(std::string_view title, std::string_view content) {
  return content.empty() ? "" : fmt::format("<section><h2>{}</h2>\n{}</section>\n", escaped(title), content);
}

std::string header(const Page& page) {
  std::string facts;
  for (const std::string& fact : page.facts) facts += element("li", "fact", fact);
  const bool holds = std::ranges::all_of(page.verdicts, &Verdict::holds);
  return fmt::format("<header>{}{}{}<ul>{}{}</ul></header>\n", element("p", "kind", "Ballast · " + page.kind),
                     element("h1", "title", page.title), element("p", "about", page.about),
                     element("li", holds ? "fact holds" : "fact fails", conclusion_of(page)), facts);
}

std::string card(std::string_view rows) {
  return rows.empty() ? "" : fmt::format("<div class=\"card\"><table>\n{}</table></div>\n", rows);
}

std::string table_section(const Table& table) {
  if (table.rows.size() < 2) return {};
  std::string rows;
  for (const auto& row : table.rows) {
    const std::string_view tag = rows.empty() ? "th" : "td";
    rows += "<tr>";
    for (std::size_t column = 0; column < row.size(); ++column) {
      rows += fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag,
                          column < table.text_columns ? "text" : "figure", escaped(row[column]));
    }
    rows += "</tr>\n";
  }
  return section(table.title, card(rows));
}

std::string verdict_section(const Page& page) {
  std::string rows;
  for (const auto& [holds, subject, expected, found] : page.verdicts) {
    const std::string_view word = holds ? "holds" : "fails";
    rows += fmt::format(R"(<tr><td class="mark">{}</td><td>{}</td><td>{}</td><td class="figure">{}</td></tr>)"
                        "\n",
                        element("span", word, word), escaped(subject), escaped(expected), escaped(found));
  }
  if (rows.empty()) return {};
  return section(
      "Expectations",
      card(R"(<tr><td></td><th>Of</th><th>Expected</th><th class="figure">Found</th></tr>)" + rows));
}

json::array lines_of(const Chart& chart) {
  json::array lines;
  for (const auto& [name, points, is_reference] : chart.lines) {
    json::array pairs;
    for (const auto& [second, value] : points)
      pairs.emplace_back(json::array{second, value ? json::value(*value) : json::value()});
    lines.emplace_back(json::object{{"name", name}, {"points", pairs}, {"isReference", is_reference}});
  }
  return lines;
}

std::string chart_section(const Page& page) {
  std::string periods;
  for (const Period& period : page.periods) {
    periods +=
        fmt::format("<li>{} {}</li>\n", element("span", "when", span_of(period)), escaped(period.what));
  }
  std::string figures;
  for (const Chart& chart : page.charts) {
    figures += fmt::format(R"(<figure class="card"><figcaption>{0} {1}</figcaption><div>)"
                           R"(<canvas role="img" aria-label="{0}" data-lines="{2}"></canvas></div></figure>)"
                           "\n",
                           escaped(chart.title), element("span", "unit", chart.unit),
                           escaped(json::serialize(lines_of(chart))));
  }
  if (figures.empty() && periods.empty()) return {};
  return section(
      "Over time",
      fmt::format("<ul class=\"periods\">\n{}</ul>\n<div class=\"charts\">\n{}</div>\n", periods, figures));
}

}  // namespace

std::string to_html(const Page& page) {
  std::string body = header(page) + table_section(page.summary) + chart_section(page) + verdict_section(page);
  for (const Table& table : page.details) body += table_section(table);
  for (const std::string& note : page.notes) body += element("p", "note", note) + '\n';
  json::array periods;
  for (const Period& period : page.periods) periods.emplace_back(json::array{period.from, period.to});
  return fmt::format(frame, fmt::arg("title", escaped(page.title)), fmt::arg("style", embedded::report_style),
                     fmt::arg("periods", json::serialize(periods)), fmt::arg("body", body),
                     fmt::arg("library", embedded::chart_js), fmt::arg("script", embedded::report_script));
}

}  // namespace ballast::tools::report
