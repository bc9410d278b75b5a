afk_library(agents afk_model afk_proto)
