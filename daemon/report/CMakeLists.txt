afk_library(report afk_model)
