afk_library(engine afk_model)
