afk_library(forge afk_http afk_model)
target_link_libraries(afk_forge PRIVATE PkgConfig::re2)
