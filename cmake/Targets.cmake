# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# g++ 12 reports overlaps that cannot happen inside std::string at -O2.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

if(AFK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# Makes the current folder the library afk_NAME. Its headers are reachable as "NAME/file.hpp" only by targets that
# link it, so an include against the architecture's arrows does not compile.
function(afk_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  add_library(afk_${name} STATIC ${sources})
  target_include_directories(afk_${name} PUBLIC ${include_root})
  target_link_libraries(afk_${name} PUBLIC ${ARGN})
endfunction()

# For programs that start often: loading shared libraries would cost more than their work.
function(afk_link_statically target)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT AFK_SANITIZE)
    target_link_options(${target} PRIVATE -static)
  endif()
endfunction()
