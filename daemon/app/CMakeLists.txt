afk_library(app afk_builtin afk_engine afk_forge afk_git afk_guard afk_intake afk_launch afk_report afk_rpc afk_store afk_telegram)
target_link_libraries(afk_app PRIVATE spdlog::spdlog PkgConfig::re2 afk_web OpenSSL::Crypto)
add_executable(afkd main.cpp)
target_link_libraries(afkd PRIVATE afk_app)
# It is of no use without them.
add_dependencies(afkd afk-worker afkctl)
# In a unity build g++ takes every source for a header, in which a type may not hold one that is local to its file.
target_compile_options(afk_app PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
