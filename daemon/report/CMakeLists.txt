afk_library(report afk_model)
target_link_libraries(afk_report PRIVATE afk_proof)
