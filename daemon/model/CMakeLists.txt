afk_library(model afk_common)
