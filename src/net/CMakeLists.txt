xpuview_layer(net
  SOURCES http.cc proxy.cc url.cc
  USES base
  LIBRARIES CURL::libcurl
  TESTS proxy_test.cc)
