afk_library(launch afk_loop afk_proof afk_worker)
target_link_libraries(afk_launch PRIVATE PkgConfig::re2)
