# ballast_embed(TARGET NAME FILE) lets the sources of TARGET include <embedded/NAME.hpp>, in which the string view
# ballast::embedded::NAME holds the bytes of FILE.
#
# The header is written while configuring, which a change to FILE repeats, so a linter finds it without a build.
function(ballast_embed target name file)
  get_filename_component(path ${file} ABSOLUTE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} digits HEX)
  string(LENGTH "${digits}" size)
  math(EXPR size "${size} / 2")
  string(REGEX REPLACE "(..)" "\\\\x\\1" escapes "${digits}")
  set(folder ${PROJECT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${folder}/embedded/${name}.hpp @ONLY CONTENT [[
#pragma once

#include <string_view>

namespace ballast::embedded {
inline constexpr std::string_view @name@{"@escapes@", @size@};
}
]])
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()

# ballast_embed_chart_js(TARGET) embeds Chart.js as `chart_js`.
function(ballast_embed_chart_js target)
  find_file(BALLAST_CHART_JS NAMES chart.umd.min.js chart.min.js chart.umd.js
    PATHS /usr/share/javascript/chart.js REQUIRED DOC "Chart.js 3 or later, as one script (Debian's libjs-chart.js)")
  ballast_embed(${target} chart_js ${BALLAST_CHART_JS})
endfunction()
