afk_library(store afk_model)
target_link_libraries(afk_store PRIVATE SQLite3::SQLite3)
