xpuview_layer(settings SMALL
  SOURCES group_readers.cc readers.cc server_readers.cc settings.cc webhook_url.cc
  USES kube metrics scheme
  TESTS settings_test.cc webhook_url_test.cc)
