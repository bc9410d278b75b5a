afk_library(proof afk_model)
target_link_libraries(afk_proof PRIVATE PkgConfig::re2)
