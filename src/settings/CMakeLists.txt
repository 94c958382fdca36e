xpuview_layer(settings SMALL
  SOURCES settings.cc
  USES kube metrics scheme)
