find_package(CLI11 REQUIRED)

function(add_example name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE linreg::linreg CLI11::CLI11 ${ARGN})
  target_compile_definitions(${name} PRIVATE LINREG_DATA_DIR="${PROJECT_SOURCE_DIR}/data")
endfunction()

foreach(name quick_start vectorization peak_demand polynomial_demand cubic_fit regularization
    demand_forecast)
  add_example(${name} ${name}.cpp)
endforeach()
add_example(fit_table fit_table/main.cpp nlohmann_json::nlohmann_json)
if(MPI_CXX_FOUND)
  add_example(distributed_fit distributed_fit.cpp MPI::MPI_CXX)
endif()

add_executable(generate_data ../data/generate.cpp)
target_link_libraries(generate_data PRIVATE linreg::linreg)
