afk_library(remote afk_launch)
