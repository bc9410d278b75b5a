cmake_minimum_required(VERSION 4.4)
project(afkd VERSION 0.1.0 DESCRIPTION "Runs coding agents through a task list and proves their work" LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "afkd needs GCC 16 or newer, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Set CXX, and remove ${PROJECT_BINARY_DIR}.")
endif()

option(AFK_TESTS "Build the tests" OFF)
option(AFK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(AFK_FUZZ "Build the fuzzers, which needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin CACHE PATH "Where the programs go")

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# At -O2, GCC 16 takes a vector of strings that has grown for one that is freed from the middle.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-free-nonheap-object>)

if(AFK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # Nearly all globals are UBSan's own records. Guarding them would double the time that a program takes to start.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=asan-globals=0>)
  # Relocating the sanitizers' tables would be half of each start, and the tests start thousands of programs.
  add_link_options(-fsanitize=address,undefined -no-pie)
endif()

# Lets the linker leave out of the static programs what they never call, which a worker would hold in memory.
add_compile_options($<$<CONFIG:Release>:-ffunction-sections> $<$<CONFIG:Release>:-fdata-sections>)

if(AFK_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

if(APPLE)
  set(other_systems linux)
else()
  set(other_systems macos)
endif()

# Makes the current folder the library afk_NAME. Its headers are reachable as "NAME/file.hpp" only by targets that
# link it, so an include against the architecture's arrows does not compile.
function(afk_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "(/main|_${other_systems})\\.cpp$")
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  add_library(afk_${name} STATIC ${sources})
  target_include_directories(afk_${name} PUBLIC ${include_root})
  target_link_libraries(afk_${name} PUBLIC ${ARGN})
endfunction()

# Compiles a text file into a target: `#include "FILE.inc"` is its content, as a string literal.
function(afk_embed target)
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} text)
    cmake_path(GET file FILENAME name)
    file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

# For programs that start often: loading shared libraries would cost more than their work.
function(afk_link_statically target)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT AFK_SANITIZE)
    target_link_options(${target} PRIVATE -static -Wl,--gc-sections)
  endif()
endfunction()

find_package(Boost 1.81 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(git2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(packing REQUIRED libmd zlib)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
# By name and not by path, so that a static program gets the static library.
set_target_properties(PkgConfig::re2 PROPERTIES INTERFACE_LINK_LIBRARIES "${re2_LDFLAGS}")

add_subdirectory(common)
add_subdirectory(proto)
add_subdirectory(client)
add_subdirectory(daemon)

add_subdirectory(systemd)
add_subdirectory(packaging)

if(AFK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
