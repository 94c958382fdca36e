xpuview_layer(http SMALL
  SOURCES connection.cc exchange.cc forwarder.cc gzip.cc lingerer.cc listener.cc mailbox.cc
          message.cc own_address.cc roster.cc server.cc tls.cc
  USES base
  LIBRARIES ZLIB::ZLIB ${LIBEVENT_LIBRARIES} OpenSSL::SSL
  TESTS exchange_test.cc forwarder_test.cc limits_test.cc server_test.cc tls_test.cc)
target_include_directories(xpuview_http SYSTEM PRIVATE ${LIBEVENT_INCLUDE_DIR})
