afk_library(proto afk_common)
set_source_files_properties(message.cpp PROPERTIES COMPILE_DEFINITIONS AFK_VERSION="${PROJECT_VERSION}")
