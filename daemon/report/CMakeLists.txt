afk_library(report afk_model)
afk_embed(afk_report page/page.css page/page.mjs)
target_link_libraries(afk_report PRIVATE afk_proof)
