# A project of its own, which knows only the install. It has no C, as DASH's users may have none.
cmake_minimum_required(VERSION 3.20)
project(dash_usage LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 14)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(DartLocality REQUIRED)
find_package(GTest REQUIRED)
add_executable(dash_usage dash_usage.cpp)
target_link_libraries(dash_usage PRIVATE DartLocality::dart GTest::gtest)
