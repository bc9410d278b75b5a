afk_library(http afk_loop)
target_link_libraries(afk_http PRIVATE OpenSSL::SSL PkgConfig::re2)
