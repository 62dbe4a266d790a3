# ballast_embed_files(TARGET NAME FOLDER PATTERN...) embeds each file below FOLDER that matches a PATTERN. In
# <embedded/NAME.hpp>, the array ballast::embedded::NAME pairs each one's path from FOLDER with its bytes.
function(ballast_embed_files target name folder)
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE patterns)
  file(GLOB paths RELATIVE ${folder} CONFIGURE_DEPENDS ${patterns})
  foreach(path IN LISTS paths)
    string(MAKE_C_IDENTIFIER ${name}_${path} one)
    ballast_embed(${target} ${one} ${folder}/${path})
    string(APPEND includes "#include <embedded/${one}.hpp>\n")
    string(APPEND pairs "    {\"${path}\", ${one}},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/embedded/${name}.hpp @ONLY CONTENT [[
#pragma once

#include <array>
#include <utility>

@includes@
namespace ballast::embedded {
inline constexpr auto @name@ = std::to_array<std::pair<std::string_view, std::string_view>>({
@pairs@});
}
]])
endfunction()
