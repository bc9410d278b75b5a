# The built-in pipelines and prompts are plain files, compiled in so that the programs need no data folder.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.md *.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file ${files})
  file(READ ${file} text)
  string(APPEND entries "{\"${file}\", R\"builtin(${text})builtin\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/builtin_files.inc CONTENT "@entries@" @ONLY)

afk_library(builtin afk_common)
target_include_directories(afk_builtin PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
