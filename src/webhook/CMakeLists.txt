xpuview_layer(webhook SMALL
  SOURCES dispatcher.cc post.cc routes.cc schedule.cc secret_file.cc sender.cc signature.cc
  USES ledger net settings
  LIBRARIES OpenSSL::Crypto
  TESTS dispatcher_test.cc schedule_test.cc signature_test.cc)
