foreach(folder model engine intake agents report builtin loop store git worker launch rpc app)
  add_subdirectory(${folder})
endforeach()
