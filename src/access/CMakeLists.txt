xpuview_layer(access SMALL
  SOURCES callers.cc cookie.cc gate.cc rate_limit.cc reviews.cc sites.cc token.cc
  USES http kube settings
  LIBRARIES OpenSSL::Crypto
  TESTS cookie_test.cc gate_test.cc sites_test.cc)
