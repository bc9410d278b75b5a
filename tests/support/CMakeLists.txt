afk_library(support afk_forge afk_proto GTest::gmock)
set_source_files_properties(scratch.cpp PROPERTIES COMPILE_DEFINITIONS AFK_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
