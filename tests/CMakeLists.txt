find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(support)

# One program for each folder. Every test runs in a process of its own.
function(afk_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(afk-${folder}-tests ${sources})
  target_link_libraries(afk-${folder}-tests PRIVATE afk_support GTest::gmock_main ${ARGN})
  # ASan's defaults would double the time of a test. The real programs run with them all the same.
  gtest_discover_tests(afk-${folder}-tests TEST_PREFIX ${folder}. DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 240
                       ENVIRONMENT ASAN_OPTIONS=malloc_context_size=8:detect_stack_use_after_return=0)
endfunction()

add_subdirectory(fuzz)

afk_tests(unit afk_app afk_client afk_remote)
afk_tests(scenario afk_builtin afk_engine afk_intake afk_report afk_store)
afk_tests(e2e)
add_dependencies(afk-e2e-tests afkd manual)
