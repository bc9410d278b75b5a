pkg_check_modules(cmark_gfm REQUIRED IMPORTED_TARGET libcmark-gfm)
pkg_check_modules(libxml2 REQUIRED IMPORTED_TARGET libxml-2.0)

afk_library(intake afk_model)
target_link_libraries(afk_intake PRIVATE yaml-cpp PkgConfig::re2 PkgConfig::cmark_gfm PkgConfig::libxml2)
