afk_library(worker afk_agents afk_proto ${packing_LDFLAGS})
target_include_directories(afk_worker SYSTEM PRIVATE ${packing_INCLUDE_DIRS})
add_executable(afk-worker main.cpp)
# What every worker runs comes first, so that it lies together and fewer pages are resident.
target_link_libraries(afk-worker PRIVATE afk_worker afk_agents afk_proto afk_common afk_remote)
afk_link_statically(afk-worker)
