set(CMAKE_CXX_EXTENSIONS OFF)

# The settings that every target of ours is compiled with.
function(ballast_configure target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  # One translation unit is much quicker to compile and to lint, and lets a layer's files be inlined into each
  # other whatever flags a user links with.
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  if(BALLAST_DEVELOP)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
  endif()
endfunction()

# For the layers that each request passes through, which are linked only into our own program.
function(ballast_optimise_whole target)
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O3>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # GCC clears a few hundred bytes with a string instruction, which is slow to start.
    target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:-mstringop-strategy=libcall;--param=inline-unit-growth=400;--param=large-function-growth=1000>")
  endif()
endfunction()

# ballast_layer(NAME SOURCES file... [USES target...] [HIDES target...]) makes ballast::NAME.
# USES names what its headers need, and HIDES what only its sources do.
function(ballast_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES;HIDES")
  add_library(ballast_${name} STATIC ${layer_SOURCES})
  add_library(ballast::${name} ALIAS ballast_${name})
  set_target_properties(ballast_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_compile_options(ballast_${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(ballast_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(ballast_${name} PUBLIC ${layer_USES} PRIVATE ${layer_HIDES})
  ballast_configure(ballast_${name})
endfunction()
