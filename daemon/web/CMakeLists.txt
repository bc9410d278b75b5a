afk_library(web afk_loop)
