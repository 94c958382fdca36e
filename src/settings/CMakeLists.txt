xpuview_layer(settings
  SOURCES settings.cc
  USES kube metrics scheme)
