afk_library(common Boost::headers nlohmann_json::nlohmann_json)
