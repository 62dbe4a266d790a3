ballast_test(drill SOURCES experiment_test.cpp plan_test.cpp USES ballast::drill_rules)
target_compile_definitions(drill_test PRIVATE BALLAST_DRILLS="${PROJECT_SOURCE_DIR}/examples/drills")
