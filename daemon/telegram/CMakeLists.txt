afk_library(telegram afk_http afk_model)
