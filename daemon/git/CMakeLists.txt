afk_library(git afk_model)
target_link_libraries(afk_git PRIVATE PkgConfig::git2 OpenSSL::Crypto)
