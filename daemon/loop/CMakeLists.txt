afk_library(loop afk_proto Threads::Threads)
