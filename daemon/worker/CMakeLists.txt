afk_library(worker afk_agents afk_proto)
add_executable(afk-worker main.cpp)
target_link_libraries(afk-worker PRIVATE afk_remote)
afk_link_statically(afk-worker)
