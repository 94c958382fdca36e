cmake_minimum_required(VERSION 3.25)
project(xpuview VERSION 0.1.0 LANGUAGES CXX)

option(XPUVIEW_TESTS "Build the unit and property tests" OFF)
option(XPUVIEW_SANITIZE "Build with ASan and UBSan" OFF)
option(XPUVIEW_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(XPUVIEW_CONSOLE "Build the web console, which needs Node.js and npm" ON)
string(COMPARE EQUAL ${CMAKE_SYSTEM_NAME} Linux is_linux)
option(XPUVIEW_AGENT "Build `agent` and `whoami`, which need Linux" ${is_linux})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Designated initialisers leave the other members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # The first misfires on std::optional, and the second takes the files of a batch for headers.
  add_compile_options(-Wno-maybe-uninitialized -Wno-subobject-linkage)
endif()
if(XPUVIEW_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    add_compile_options(-fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/cmake/unchecked.txt)
  endif()
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # The sanitizers' tables are full of pointers, which a PIE would relocate at every start.
  add_link_options(-fsanitize=address,undefined -no-pie)
endif()
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # The kernel maps the pages around each one that runs, so code that never does still takes memory.
  add_compile_options(-ffunction-sections -fdata-sections)
  add_link_options(-Wl,--gc-sections)
endif()
if(XPUVIEW_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  if(XPUVIEW_TESTS)
    # Only a long run gains from these, and they slow every test.
    add_compile_options(-fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls)
  endif()
endif()

add_compile_definitions(XPUVIEW_VERSION="${PROJECT_VERSION}")

find_package(CURL 7.77 REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(tl-expected REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(SQLite3 3.35 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(pq REQUIRED IMPORTED_TARGET libpq>=14)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
# Part by part: pkg-config would add the all-in-one library, which repeats two of them.
find_path(LIBEVENT_INCLUDE_DIR event2/http.h REQUIRED)
foreach(part extra openssl core)
  find_library(LIBEVENT_${part} event_${part} REQUIRED)
  list(APPEND LIBEVENT_LIBRARIES ${LIBEVENT_${part}})
endforeach()

if(XPUVIEW_TESTS)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  enable_testing()
  # All layers' tests are in one program, in a few batches. Each batch costs the compiler and
  # clang-tidy far more for GoogleTest's and RapidCheck's headers than for its own lines.
  add_executable(unit_tests)
  set_target_properties(unit_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 18)
  target_link_libraries(unit_tests PRIVATE test_support GTest::gmock GTest::gtest_main rapidcheck)
  foreach(shard RANGE 3)
    add_test(NAME unit-${shard} COMMAND unit_tests --gtest_brief=1)
    # Property tests are seeded. Run the program directly for a fresh seed.
    set_tests_properties(unit-${shard} PROPERTIES ENVIRONMENT
      "RC_PARAMS=seed=1 max_success=300;GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
  endforeach()
endif()

include(GNUInstallDirs)
include(cmake/bundle.cmake)
include(cmake/layers.cmake)
include(cmake/zones.cmake)
set(layers base model net http wire kube metrics scheme settings ledger webhook access state view
           fit render command console server)
if(XPUVIEW_AGENT)
  list(APPEND layers host driver runtime cache agent)
endif()
foreach(layer ${layers} cli)
  add_subdirectory(src/${layer})
endforeach()
add_subdirectory(bench)
add_subdirectory(tests)
