afk_library(guard afk_model)
target_link_libraries(afk_guard PRIVATE PkgConfig::re2)
