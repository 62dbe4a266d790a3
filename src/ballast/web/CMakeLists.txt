ballast_layer(web SOURCES files.cpp)
ballast_embed_files(ballast_web web_files ${PROJECT_SOURCE_DIR}/web dashboard/* demo/*)
ballast_embed_chart_js(ballast_web)
