ballast_test(config SOURCES connections_test.cpp docs_test.cpp load_test.cpp members_test.cpp probe_test.cpp problems_test.cpp supervision_test.cpp USES ballast::config)
target_compile_definitions(config_test PRIVATE
  BALLAST_REFERENCE="${PROJECT_SOURCE_DIR}/docs/configuration.md")
