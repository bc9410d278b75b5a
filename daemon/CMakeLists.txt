foreach(folder model engine intake agents report guard proof builtin loop http telegram forge store git worker launch remote rpc web app)
  add_subdirectory(${folder})
endforeach()
