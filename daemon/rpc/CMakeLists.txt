afk_library(rpc afk_loop)
