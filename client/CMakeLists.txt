afk_library(client afk_proto)
add_executable(afkctl main.cpp)
target_link_libraries(afkctl PRIVATE afk_client)
afk_link_statically(afkctl)
