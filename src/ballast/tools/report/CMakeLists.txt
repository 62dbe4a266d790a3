find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(fmt REQUIRED)

ballast_layer(report SOURCES html.cpp page.cpp HIDES Boost::json fmt::fmt)
ballast_embed(ballast_report report_style report.css)
ballast_embed(ballast_report report_script report.js)
ballast_embed_chart_js(ballast_report)
