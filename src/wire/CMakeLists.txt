xpuview_layer(wire
  SOURCES codec.cc echo.cc report.cc saved_host.cc
  USES model)
