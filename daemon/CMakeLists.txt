foreach(folder model engine intake agents report guard proof builtin loop http telegram store git worker launch rpc web app)
  add_subdirectory(${folder})
endforeach()
