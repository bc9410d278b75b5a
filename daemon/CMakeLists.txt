foreach(folder model engine intake agents report guard proof builtin loop http telegram forge store git worker launch rpc web app)
  add_subdirectory(${folder})
endforeach()
